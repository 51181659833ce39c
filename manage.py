#!/usr/bin/env python
from config.server.cli import main

if __name__ == "__main__":
    main()
