"""Every setting, once. Flags beat `SVODKA_*` variables, which beat the TOML file."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from worker.settings.cards import CardSettings
from worker.settings.events import EventSettings
from worker.settings.feeds import FeedSettings
from worker.settings.input import InputSettings
from worker.settings.monitoring import MonitoringSettings
from worker.settings.papers import PaperSettings
from worker.settings.pipeline import PipelineSettings
from worker.settings.servers import KafkaSettings, RedisSettings
from worker.settings.stories import StorySettings
from worker.settings.text import TextSettings
from worker.settings.web import WebSettings


class Settings(BaseSettings):
    """All sections. Made directly, it reads the environment; commands use `worker.settings.loading`."""

    model_config = SettingsConfigDict(
        env_prefix="SVODKA_", env_nested_delimiter="_", env_nested_max_split=1, frozen=True
    )

    kafka: KafkaSettings = Field(default_factory=KafkaSettings)
    redis: RedisSettings = Field(default_factory=RedisSettings)
    pipeline: PipelineSettings = Field(default_factory=PipelineSettings)
    input: InputSettings = Field(default_factory=InputSettings)
    feeds: FeedSettings = Field(default_factory=FeedSettings)
    text: TextSettings = Field(default_factory=TextSettings)
    events: EventSettings = Field(default_factory=EventSettings)
    stories: StorySettings = Field(default_factory=StorySettings)
    papers: PaperSettings = Field(default_factory=PaperSettings)
    cards: CardSettings = Field(default_factory=CardSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    monitoring: MonitoringSettings = Field(default_factory=MonitoringSettings)
