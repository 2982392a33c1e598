"""Arrays, byte columns, files, threads and errors: nothing here knows of genomes."""
