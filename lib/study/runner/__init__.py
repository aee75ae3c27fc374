"""What `./run_all.sh` does with the notebooks: checking their parameters, executing them, and verifying runs."""
