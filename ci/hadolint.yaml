ignored:
  # Unpinned apt versions: Debian drops superseded browser builds, and a rebuild should bring security updates.
  - DL3008
