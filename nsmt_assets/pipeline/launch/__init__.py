"""Where training and decoding run: on this machine's devices, or as Slurm jobs."""
