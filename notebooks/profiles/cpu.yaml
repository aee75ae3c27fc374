# The committed study. It changes nothing: the defaults are in each notebook's `parameters` cell, and those that
# notebooks share are in lib/study/protocol.py. For a profile of your own, see paper.yaml.
