"""PTYs, processes and sockets: all that differs between operating systems."""
