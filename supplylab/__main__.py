"""`python -m supplylab`, for where the scripts folder is not on the path."""

from supplylab.interfaces.cli import main

main()
