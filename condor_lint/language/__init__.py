"""HTCondor's configuration language: statements, evaluation, expansion, typed values and ClassAds."""
