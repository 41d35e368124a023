"""What the renderers of Helm, Puppet and Terraform templates share: values with unknowns, and their output."""
