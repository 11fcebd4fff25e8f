"""Bad options must be refused, and good ones explained."""

from xarframe.errors import PluginError, SpecError
from xarframe.result.blame import blaming
from xarframe.spec.typed_fields import is_model, nested_fields, parts_of
from xarframe.testing.faults import ConformanceError
from xarframe.testing.trial import Trial

_ODD_VALUES: tuple[object, ...] = ("0", "-1", "no such thing", [], ["no such thing"])


def bad_options(trial: Trial) -> None:
    """A misspelt option is refused. An odd value is refused or put up with, but never ends in a crash."""
    for model in (trial.miner.options, *filter(is_model, parts_of(trial.miner.options))):
        if model.model_config.get("extra") != "forbid":
            raise ConformanceError(
                f"{model.__name__} takes a misspelt option in silence. Derive it from Options, and leave `extra` alone."
            )
    trial.result  # noqa: B018 (the usual options must work, or the odd ones would be refused for their sake)
    for keys, _ in nested_fields(trial.miner.options):
        for value in _ODD_VALUES:
            try:
                trial.mine(**{".".join(keys): value})
            except SpecError:
                pass
            except PluginError as error:
                raise ConformanceError(
                    f"with {'.'.join(keys)}: {value}, {error}\n"
                    "Narrow the option's type, as Count and Share do, or raise OptionError."
                ) from error.__cause__


def described_options(trial: Trial) -> None:
    """`xarframe plugins` and the JSON Schema have something to say about each option."""
    with blaming("the JSON Schema of its options"):
        trial.miner.options.model_json_schema()
    for keys, field in nested_fields(trial.miner.options):
        if not field.description:
            raise ConformanceError(f'the option {".".join(keys)} has no help. Give it Field(description="...").')
