import('python').find_installation().install_sources(
  'spacesan/__init__.py',
  'spacesan/_devices.py',
  'spacesan/_findings.py',
  'spacesan/_library.py',
  'spacesan/_restart.py',
  'spacesan/py.typed',
  'spacesan/pytest_plugin.py',
  subdir: 'spacesan',
)
