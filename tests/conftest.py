import os

import pytest

from forest import datasets


def pytest_sessionfinish(session):
    """.ci/run installs every tool, so a test that skips there has gone wrong."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FOREST_NO_SKIPS") and (skipped := reporter.stats.get("skipped")):
        for report in skipped:
            reporter.write_line(f"\nFAILED, because it skipped: {report.nodeid}: {report.longrepr}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def iris():
    return datasets.load_iris()


@pytest.fixture
def penguins():
    return datasets.load_penguins()


@pytest.fixture
def tennis():
    return datasets.load_play_tennis()
