"""The demo's sample: three days of fictional news in Russian, English and Chinese.

Its outlets, places, bodies and people are invented. It shows the product at work, and measures nothing.
"""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.jsonl")
