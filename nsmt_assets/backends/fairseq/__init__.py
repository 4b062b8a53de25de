"""The fairseq engine. Only `worker` imports fairseq, and only in a process of its own."""
