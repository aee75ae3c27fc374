"""Biotechnology for Chinese secondary schools, from the same question bank as `baidu_history`."""

from lib.datasets import baidu_history
from lib.datasets.download import pins

LANGUAGE, VERSION, read = baidu_history.LANGUAGE, baidu_history.VERSION, baidu_history.read
FILES = {path: sha256 for path, sha256 in pins("DengYangyong/exam_annotation/").items() if "生物" in path}
