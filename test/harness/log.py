"""A log as `telltale parse --format json` shows it. Times are seconds, and unavailable is None."""

from pathlib import Path


class Record(dict):
    """The counters by name. The other fields are attributes: module, table, rank, host, id, name,
    kind, processes, mount, file_system, and estimated (a list of counters)."""

    def __init__(self, fields):
        super().__init__(fields["counters"])
        vars(self).update(fields)

    def __repr__(self):
        used = {name: value for name, value in self.items() if value != 0}
        return f"<{self.module} {self.name!r} of rank {self.rank}: {used}>"


class Log:
    def __init__(self, path, document):
        self.path = Path(path)
        self.document = document
        self.run = document["run"]  # such as run["RUN_RANKS"]
        self.modules = document["modules"]  # such as modules["MPI"]["MODULE_ON"]
        self.notes = list(document["notes"])  # each "MODULE: remark"
        self.hosts = list(document["hosts"])
        self._records = [Record(fields) for fields in document["records"]]
        self._totals = [Record(fields) for fields in document["totals"]]

    def records(self, module=None, name=None, **fields):
        """The records with that module, name and other fields, such as rank=0 or table="files".

        The log must know the module, so that a misspelt one cannot pass for having no records.
        """
        known = {*self.modules, *(table["module"] for table in self.document["tables"])}
        assert module is None or module in known, f"{module} is not among {sorted(known)}"
        fields.update(module=module, name=None if name is None else str(name))
        wanted = {field: value for field, value in fields.items() if value is not None}
        return [r for r in self._records if all(getattr(r, f) == v for f, v in wanted.items())]

    def record(self, module=None, name=None, **fields):
        """The one such record."""
        found = self.records(module, name, **fields)
        assert len(found) == 1, (
            f"{len(found)} records match {name} {fields}, of "
            f"{[(record.name, record.rank) for record in self.records(module)][:50]}"
        )
        return found[0]

    def names(self, module, **fields):
        return {record.name for record in self.records(module, **fields)}

    def total(self, counter, name=None, **fields):
        """The counter's sum over the matching records, of which at least one must have it."""
        return self.total_of([counter], name, **fields)

    def total_of(self, counters, name=None, **fields):
        """The sum of several, such as one of each layer, of which at least one must be there."""
        records = self.records(name=name, **fields)
        values = [record[c] for record in records for c in counters if c in record]
        assert values, (
            f"none of the {len(records)} records that match {name} {fields} has {counters}"
        )
        return None if None in values else sum(values)

    def digest(self, module, table=None):
        """The digest's total of the module's first table, or of the named one."""
        return next(r for r in self._totals if r.module == module and table in (None, r.table))
