"""One parser for each type of column: what training decided, and how a later column is read by it."""

from edrcore.tables.schema.parsers.categories import CategoryParser
from edrcore.tables.schema.parsers.dates import DateParser
from edrcore.tables.schema.parsers.numbers import NumberParser

Parser = NumberParser | CategoryParser | DateParser
