"""`python -m falcon_fpga` is the `falcon-fpga` command."""

import sys

from falcon_fpga.cli import main

sys.exit(main())
