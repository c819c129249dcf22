# Lets `snakemake --configfile study.yaml` run with no other flag, and quickly.
cores: all
# Jobs hand their work to warm worker processes, so they need no Snakemake process of their own.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 16
# Each job's receipt has its cache key in its name, which makes Snakemake's own records needless.
rerun-triggers: mtime
drop-metadata: true
rerun-incomplete: true
