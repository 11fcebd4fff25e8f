"""The first stage: from YAML or a dict to a typed spec that remembers where each part was written."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from xarframe.errors import SpecError, did_you_mean, quoted
from xarframe.runtime.paths import relative_path
from xarframe.spec.model import SpecModel
from xarframe.spec.places import Places
from xarframe.spec.validation import validate
from xarframe.spec.yaml_reader import read_yaml_file

SpecLike = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Spec:
    model: SpecModel
    places: Places
    folder: Path
    file: Path | None = None
    agreed: Mapping[str, str] = field(default_factory=dict)  # the prefixes on which the documents that were read agree

    def resolved(
        self, sources: list[str], edges: Mapping[str, tuple[str, ...] | None], agreed: Mapping[str, str]
    ) -> "Spec":
        """The spec as it ran: with the sources that were read, and each field's bin edges."""
        fields = {
            name: field
            if (field_edges := edges.get(name)) is None
            else field.model_copy(update={"bins": list(field_edges), "learn_cuts": field.learns_cuts()})
            for name, field in self.model.return_.items()
        }
        dtd = self.model.dtd
        if dtd and Path(dtd).is_absolute():
            dtd = Path(relative_path(Path(dtd).resolve(), self.folder.resolve())).as_posix()
        model = self.model.model_copy(update={"source": sources, "return_": fields, "dtd": dtd})
        return replace(self, model=model, agreed=agreed)

    def dtd_files(self) -> list[str]:
        """The DTD that the spec names, if any, as the working folder sees it."""
        return [str(self.folder / Path(self.model.dtd).expanduser())] if self.model.dtd else []

    def with_prefixes(self, prefixes: Iterable[str]) -> "Spec":
        """With those of these prefixes under `namespaces` on which the documents agree."""
        own = self.model.namespaces
        added = {prefix: self.agreed[prefix] for prefix in sorted({*prefixes} & {*self.agreed} - {*own})}
        return replace(self, model=self.model.model_copy(update={"namespaces": own | added}))

    def with_encoding(self, encoding: str | None) -> "Spec":
        if encoding is None:
            return self
        load_spec({"encoding": encoding})
        return replace(self, model=self.model.model_copy(update={"encoding": encoding}))

    def as_dict(self) -> dict[str, Any]:
        """Plain data that `load_spec` accepts."""
        return self.model.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def load_spec(spec: SpecLike, model_for: Callable[[Iterable[str]], type[SpecModel]] = lambda _keys: SpecModel) -> Spec:
    """A spec from a file, or from a dict whose paths start at the working folder. Its keys may choose the model."""
    if isinstance(spec, Mapping):
        data, places, folder, file = dict(spec), Places("spec", spec), Path(), None
    else:
        data, places = read_yaml_file(Path(spec))
        folder, file = Path(spec).parent, Path(spec).absolute()
    model = validate(model_for(data), data, places.at, "key")
    for name, above in ((name, own.within) for name, own in model.return_.items() if own.within is not None):
        if above not in model.return_:
            hint = did_you_mean(above, (other for other in model.return_ if other != name))
            raise SpecError(f"there is no field {quoted(above)}", places.at("return", name, "within"), hint)
        if name in model.coarser_fields(name):
            hint = "Put `within` only on the finer field, as on a city and not on its country."
            raise SpecError(f"the field {quoted(name)} lies within itself", places.at("return", name, "within"), hint)
    return Spec(model, places, folder, file)
