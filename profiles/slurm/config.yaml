# One Slurm job for each model: lmdiag run study.yaml --workflow-profile slurm
# Not --profile: profiles/default would be applied on top, and each job would ask for every core of the login node.
executor: slurm
jobs: 100
# The cores of one job. Snakemake adds up the memory of the steps that could run at once, so more cores ask for more.
cores: 1
local-cores: 1
# Each retry asks for twice the memory.
retries: 2
# Minutes for each step. A model's job gets their sum.
default-resources:
  runtime: 5
set-resources:
  load:
    runtime: 60
  specifications:
    runtime: 60
latency-wait: 60
scheduler: greedy
force-use-threads: true
rerun-triggers: mtime
drop-metadata: true
rerun-incomplete: true
