"""The notebooks. On a board, `pynq get-notebooks falcon-fpga` copies them out."""
