"""The report: one HTML file that works offline, for a study or for `nsmt score`."""

from nsmt_assets.results.report.campaign import Texts, score_report
from nsmt_assets.results.report.study import study_report

__all__ = ["Texts", "score_report", "study_report"]
