import pytest
from rendering_support import faults, real, sources_of, states
from support import ROOT, check, found, run

from condor_lint.sources.extract.puppet.catalog import Catalog
from condor_lint.sources.extract.puppet.modules import Modules

KNOWN = r"""<% @host = 'cm.example.org'; @lease = 2400; @off = false; @none = nil; @empty = '' -%>
<%
  @daemons = ['MASTER', "STARTD"]  # a comment
  @knobs = { 'B' => 2, 'A' => 'one' }
-%>
<%= @host %> <%= @lease %> <%= @off %> [<%= @none %>] <%= 0.25 %> <%= "#{@host}:#{@lease + 1}\t|" %> <%= 'a\'b\n' %>
<%= @lease / 7 %> <%= -7 / 2 %> <%= -7 % 3 %> <%= 2 + 3 * (4 - 1) %> <%= @lease.to_s + 's' %> <%= '12'.to_i * 2 %>
<%= @daemons.join(', ') %> <%= @daemons.join ' ' %> <%= [1, [2, 3]].flatten.size %> <%= @daemons[-1] %>
<%= @daemons.first.downcase.capitalize %> <%= @daemons.last.length %> <%= @host.upcase %> <%= ' a '.strip %>
<%= @knobs['A'] %>[<%= @knobs['Z'] %>] <%= @knobs.keys.sort.join %> <%= @knobs.values.join('-') %>
<%= @off ? 'y' : 'n' %> <%= @none || 'else' %> <%= @empty && 'true in Ruby' %> <%= !@none %> <%= 0 ? 'y' : 'n' %>
<%= @none.nil? %> <%= @empty.empty? %> <%= @daemons.any? %> <%= @knobs.key?('A') %> <%= @knobs.has_key?('Z') %>
<%= @daemons.include?('STARTD') %> <%= @host.include? 'exam' %> <%= @host == 'CM.example.org' %> <%= 1 != true %>
<%= @lease >= 2400 %> <%= @lease < 5 %> <%= (@daemons + ['X']).join %>
<% if @off -%>
a
<% elsif @lease > 5 and not @none -%>
b
<% else -%>
c
<% end -%>
  <%- unless @off -%>
  d
  <%- end -%>
e <%- if true -%> f <% end %>
<% @daemons.each do |name| -%>
DAEMON = <%= name %>
<% end -%>
<% @daemons.each_with_index { |name, i| %><%= i %><%= name %><% } %>
<% @knobs.each_pair do |k, v| %><%= k %>=<%= v %>;<% end %> <% @knobs.sort.each do |k, v| %><%= k %><% end %>
<% total = 0; [1, 2].each do |n| total = total + n; end %><%= total %>
<% case @host
   when 'a', 'cm.example.org' then %>mine<% when 'b' %>other<% else %>none<% end %>
<%# nothing -%>
<%%= literal %> grüß
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_value_that_is_known_is_what_erb_prints(tmp_path, line_end):
    sources = sources_of(tmp_path, {"a.erb": KNOWN.replace("\n", line_end).encode()})
    ours = str(Catalog(Modules(sources, [])).erb(f"{tmp_path}/a.erb"))
    assert ours.splitlines() == real("erb", "ruby", "-T", "-", "a.erb", cwd=tmp_path).splitlines()


def test_the_example_is_a_sound_pool_as_it_stands():
    document = run("check", ROOT / "examples/ci/puppet", "--format", "json").json
    roles = {host["name"]: host["roles"] for host in document["hosts"]}
    assert roles == {"ap1": ["submit"], "cm": ["central"], "wn1": ["execute"]}
    assert (found(document), document["not_checked"]) == ([], [])


def test_the_examples_template_gives_what_erb_prints(tmp_path):
    module = ROOT / "examples/ci/puppet/modules/htcondor"
    template = (module / "templates/10-pool.conf.erb").read_text()
    files = {
        "htcondor/manifests/init.pp": (module / "manifests/init.pp").read_text(),
        "htcondor/templates/10-pool.conf.erb": template,
        "real.erb": f"<% @role = 'Submit'; @condor_host = 'cm.example.org'; @job_lease = 2400 -%>\n{template}",
    }
    catalog = Catalog(Modules(sources_of(tmp_path, files), [f"{tmp_path}/htcondor/manifests/init.pp"]))
    catalog.declare("htcondor", {"role": ("Submit", ())})
    (resource,) = catalog.resources
    assert str(resource.attributes["content"]) == real("erb", "ruby", "-T", "-", "real.erb", cwd=tmp_path)


def module(body, parameters="", **files):
    manifest = f"class htcondor ({parameters}) {{\n{body}\n}}\n"
    return {"htcondor/manifests/init.pp": manifest, **{f"htcondor/{name}": text for name, text in files.items()}}


FILE = "file { '/etc/condor/config.d/10.conf': content => template('htcondor/a.erb') }"
UPDATE = {"templates/a.erb": "use ROLE : Execute\nUPDATE_INTERVAL = <%= @update %>\n"}


def test_a_bad_default_points_at_the_template_and_at_the_parameter(tmp_path):
    files = module(FILE, "\n  Optional[String] $update = 'often',\n", **UPDATE)
    assert faults(check(tmp_path, files)) == [("invalid-value", "a.erb:2", "init.pp:2")]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"common": "often"}, [("invalid-value", "a.erb:2", "common.yaml:1")]),
        ({"common": "often", "nodes/wn1": "often"}, [("invalid-value", "a.erb:2", "common.yaml:1")]),
        ({"common": "often", "nodes/wn1": "30"}, []),
        ({"nodes/wn1": "often"}, []),
        ({"common": "'%{facts.update}'"}, []),
    ],
)
def test_hiera_fills_a_hole_only_where_its_levels_agree(tmp_path, data, expected):
    levels = {f"data/{name}.yaml": f"htcondor::update: {value}\n" for name, value in data.items()}
    assert faults(check(tmp_path, module(FILE, "$update = 60", **UPDATE, **levels))) == expected


def test_each_node_gets_only_the_files_of_its_role(tmp_path):
    body = """
      case $role {
        'worker', 'gpu': { htcondor::piece { 'worker': } }
        default: { contain htcondor::manager }
      }"""
    files = module(
        body,
        "Enum['worker', 'gpu', 'cm'] $role = $htcondor::params::role",
        **{
            "manifests/piece.pp": 'define htcondor::piece ($n = 20) { file { "/etc/condor/config.d/${n}-$title":'
            ' source => "puppet:///modules/${module_name}/${title}.conf" } -> Service <| title == condor |> }',
            "manifests/manager.pp": "class htcondor::manager { concat { 'cm': path => '/etc/condor/config.d/20-cm' }\n"
            "concat::fragment { 'a': target => 'cm', order => '02', content => epp('htcondor/cm.epp', {n => 'x'}) }\n"
            "concat::fragment { 'b': target => 'cm', order => '01', content => @(\"END\"/$)\n"
            "  use ROLE : CentralManager\n  CONDOR_HOST = \\$(FULL_HOSTNAME)\n  NEGOTIATOR_INTERVALL = 9\n  | END\n} }",
            "files/worker.conf": "use ROLE : Execute\n",
            "templates/cm.epp": "<%- | $n, Array $l = [1] | -%>\n<% $l.each |$i| { -%>\n"
            "<% if $i == 1 { -%>\nNEGOTIATOR_CYCLE_DELAY = <%= $n %>\n<% } else { %><% } } -%>\n",
        },
    )
    site = "node /^wn/ { class { 'htcondor': role => 'Worker' } }\nnode 'cm' { class { 'htcondor': role => cm } }\n"
    document = check(tmp_path, {**files, "site.pp": site})
    assert {host["name"]: host["roles"] for host in document["hosts"]} == {"wn": ["execute"], "cm": ["central"]}
    assert faults(document) == [("invalid-value", "cm.epp:4", "manager.pp:2"), ("misspelt-knob", "manager.pp:6")]


def test_templates_without_a_manifest_are_not_merged(tmp_path):
    files = {"templates/20worker.config.erb": "START = TRUE\n", "templates/21schedd.config.erb": "START = FALSE\n"}
    document = check(tmp_path, files)
    assert (len(document["hosts"]), found(document, "overridden-value")) == (2, [])


def test_a_lone_template_has_holes_and_its_literal_text_is_checked(tmp_path):
    template = """use ROLE : Execute
UPDATE_INTERVAL = <%= `date`.split(/ /).map { |x| x }.first %>
START = ((<%= @start %>)
<% if @facts['os']['family'] =~ /Red/ -%>
RANK = 1
<% else -%>
MAX_CLAIM_ALIVES_MISED = 3
RANK = 2
<% end -%>
SUSPEND = <% @users.each do |user| %>Owner == "<%= user %>" || <% end %>false
"""
    document = check(tmp_path, {"condor_config.erb": template})
    assert faults(document) == [("invalid-expression", "condor_config.erb:3"), ("misspelt-knob", "condor_config.erb:7")]


def test_a_branch_that_no_host_takes_is_still_checked(tmp_path):
    template = {"templates/a.erb": "use ROLE : Execute\n<% if @fast -%>\nUPDATE_INTERVALL = 5\n<% end -%>\n"}
    assert faults(check(tmp_path, module(FILE, "$fast = false", **template))) == [("misspelt-knob", "a.erb:3")]


def test_a_script_in_a_template_is_read_as_a_script(tmp_path):
    script = "#!/bin/sh\ncat > /etc/condor/config.d/9 <<EOF\nCONDOR_HOST = <%= @cm %>\nUPDATE_INTERVALL = 5\nEOF\n"
    assert faults(check(tmp_path, {"setup.sh.erb": script})) == [("misspelt-knob", "setup.sh.erb:4")]


@pytest.mark.parametrize(
    "code", ["<% if @a %>", "<%= 1", "<% l = [1,2,3,4,5,6,7,8,9] %>" + "<% l.each do |a| %>" * 9 + "<% end %>" * 9]
)
def test_a_template_that_cannot_be_rendered_is_not_checked(tmp_path, code):
    document = check(tmp_path, {"condor_config.erb": f"CONDOR_HOST = cm\n{code}\n"}, submit="")
    assert states(document) == {"condor_config.erb": "not-checked", "condor_config": "checked"}


def test_nodes_are_followed_through_roles_and_profiles(tmp_path):
    files = {
        "manifests/site.pp": "node 'wn1' { include role::worker }\n",
        "site/role/manifests/worker.pp": "class role::worker {\n [$a, $b] = [1, 2]\n include profile::batch }\n",
        "site/profile/manifests/batch.pp": "class profile::batch { class { '::htcondor': update => 'often' } }\n",
    }
    document = check(tmp_path, {**files, **module(FILE, "$update = 60", **UPDATE)})
    assert [host["name"] for host in document["hosts"]] == ["wn1"]
    assert faults(document) == [("invalid-value", "a.erb:2", "batch.pp:1")]


def test_an_inline_template_is_checked_in_its_manifest(tmp_path):
    body = "file { '/etc/condor/config.d/9': content => inline_template('CONDOR_HOST = cm\nUID_DOMAINN = <%= @d %>') }"
    assert faults(check(tmp_path, module(body))) == [("misspelt-knob", "init.pp:3")]


def test_an_empty_default_of_a_class_that_nothing_declares_is_a_hole(tmp_path):
    template = {"templates/a.erb": "use ROLE : Execute\nSTART = Memory > <%= @least %>\n"}
    assert faults(check(tmp_path, module(FILE, "$least = undef", **template))) == []


@pytest.mark.parametrize("datadir", ["values", "'/etc/puppet/%{environment}/values/'"])
def test_hiera_data_is_found_where_its_settings_say(tmp_path, datadir):
    data = {"hiera.yaml": f"defaults:\n  datadir: {datadir}\n", "values/common.yaml": "htcondor::update: 60\n"}
    document = check(tmp_path, module(FILE, "$update = 'SETME'", **UPDATE, **data))
    assert (faults(document), states(document)["common.yaml"]) == ([], "checked")


def test_a_level_of_hiera_whose_knobs_are_not_read_is_partly_checked(tmp_path):
    data = {"data/nodes/wn1.yaml": "htcondor::update:\n  START: (1\n"}
    assert states(check(tmp_path, module(FILE, "$update = {}", **UPDATE, **data)))["wn1.yaml"] == "partly-checked"
