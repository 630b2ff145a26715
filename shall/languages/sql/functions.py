"""The functions in an SQL statement. One that is not built in can do whatever a statement can."""

import re
from collections.abc import Iterator, Sequence

from shall.effects import Connect, Effect, Read, Unknown


def _names(text: str) -> frozenset[str]:
    return frozenset(text.upper().split())


# Built into PostgreSQL, MySQL, SQLite, SQL Server, DuckDB, ClickHouse or BigQuery, and changing nothing.
_PURE = _names(
    # Aggregates and windows.
    "any_value approx_count_distinct approx_quantile arg_max arg_min argmax argmin array_agg avg bit_and "
    "bit_or bit_xor bool_and bool_or corr count count_big count_if countif covar_pop covar_samp cume_dist "
    "dense_rank every first first_value group_concat grouparray grouping histogram lag last last_value lead "
    "list listagg max max_by median min min_by mode nth_value ntile percent_rank percentile_cont "
    "percentile_disc product quantile quantile_cont quantile_disc rank regr_count regr_intercept regr_r2 "
    "regr_slope row_number std stddev stddev_pop stddev_samp stdev string_agg sum sumif avgif total uniq "
    "uniqexact var_pop var_samp variance "
    # Choices and conversions.
    "cast choose coalesce convert decode encode greatest if ifnull iif isnull least likely multiif nullif "
    "num_nonnulls num_nulls nvl nvl2 safe_cast safe_divide try_cast try_convert typeof unlikely "
    # Numbers.
    "abs acos acosh asin asinh atanh atan atan2 cbrt ceil ceiling conv cos cosh cot degrees div exp "
    "factorial floor gcd isfinite isnan lcm ln log log10 log2 mod pi pow power radians rand random round "
    "scale sign sin sinh sqrt tan tanh trim_scale trunc truncate width_bucket "
    # Text.
    "ascii bin bit_count bit_length btrim char_length character_length charindex chr concat concat_ws "
    "contains convert_from convert_to crc32 datalength digest elt ends_with field find_in_set format "
    "from_base64 get_byte glob hex hashtext initcap instr lcase left len length levenshtein locate lower "
    "lpad ltrim md5 mid octet_length ord overlay patindex position printf quote quote_ident quote_literal "
    "quote_nullable quotename randomblob regexp_contains regexp_count regexp_extract regexp_instr "
    "regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table "
    "regexp_substr repeat replace replicate reverse right rpad rtrim sha1 sha2 sha224 sha256 sha384 sha512 "
    "similarity soundex space split split_part starts_with str strcmp string_split string_to_array "
    "string_to_table strpos stuff substr substring substring_index to_base64 to_char to_hex to_number "
    "tostring translate trim ucase unaccent unhex unicode upper zeroblob "
    # Time.
    "adddate addtime age clock_timestamp convert_tz curdate current_date current_time current_timestamp "
    "curtime date_add date_bin date_diff date_format date_part date_sub date_trunc dateadd datediff datename "
    "datepart day dayname dayofmonth dayofweek dayofyear eomonth epoch epoch_ms extract format_date "
    "format_timestamp from_unixtime getdate getutcdate hour julianday justify_days justify_hours "
    "justify_interval last_day localtimestamp make_date make_interval make_time make_timestamp "
    "make_timestamptz minute month monthname now parse_date quarter sec_to_time second statement_timestamp "
    "str_to_date strftime strptime subdate sysdate sysdatetime time_bucket time_format time_to_sec timediff "
    "timeofday timestamp_diff timestamp_sub timestamp_trunc timestampadd timestampdiff timezone to_date "
    "to_days to_timestamp today todate todatetime tostartofday tostartofhour tostartofmonth toyyyymm "
    "transaction_timestamp unix_timestamp unixepoch utc_date utc_timestamp week weekday year yearweek "
    # Arrays, ranges, JSON and search.
    "array_append array_cat array_contains array_dims array_fill array_length array_lower array_ndims "
    "array_position array_positions array_prepend array_remove array_replace array_to_json array_to_string "
    "array_upper cardinality columns daterange enum_range generate_series generate_subscripts int4range "
    "int8range isempty list_contains list_value numrange openjson range row_to_json struct_pack to_json "
    "to_jsonb tsrange tstzrange unnest xpath phraseto_tsquery plainto_tsquery setweight to_tsquery "
    "to_tsvector ts_headline ts_rank ts_rank_cd websearch_to_tsquery bm25 highlight snippet vector_dims "
    "st_area st_asgeojson st_astext st_buffer st_centroid st_contains st_distance st_dwithin st_geomfromtext "
    "st_intersects st_isvalid st_length st_makepoint st_point st_setsrid st_srid st_transform st_within st_x "
    "st_y "
    # The server and its catalog.
    "changes col_description connection_id current_database current_schema current_schemas current_setting "
    "current_user currval database db_id db_name format_type found_rows gen_random_uuid host inet_aton "
    "inet_client_addr inet_ntoa inet_server_addr inet_server_port last_insert_id last_insert_rowid lastval "
    "newid obj_description object_definition object_id object_name row_count schema schema_name "
    "serverproperty session_user shobj_description sleep sqlite_source_id sqlite_version to_regclass "
    "to_regproc to_regrole to_regtype total_changes txid_current user uuid uuid_generate_v4 bin_to_uuid "
    "uuid_to_bin version formatreadablesize pg_backend_pid pg_blocking_pids pg_column_size pg_conf_load_time "
    "pg_current_wal_lsn pg_database_size pg_encoding_to_char pg_function_is_visible pg_has_role "
    "pg_indexes_size pg_is_in_recovery pg_last_wal_receive_lsn pg_last_wal_replay_lsn "
    "pg_last_xact_replay_timestamp pg_partition_tree pg_postmaster_start_time pg_relation_filepath "
    "pg_relation_size pg_size_bytes pg_size_pretty pg_sleep pg_table_is_visible pg_table_size "
    "pg_tablespace_location pg_tablespace_size pg_total_relation_size pg_type_is_visible pg_typeof "
    "pg_wal_lsn_diff"
)
_PURE_FAMILIES = re.compile(
    r"JSONB?(?:_(?:AGG|ARRAY|ARRAYAGG|ARRAY_ELEMENTS(?:_TEXT)?|ARRAY_LENGTH|BUILD_(?:ARRAY|OBJECT)|CONTAINS|DEPTH"
    r"|EACH(?:_TEXT)?|EXISTS|EXTRACT(?:_PATH(?:_TEXT)?|_STRING|_SCALAR)?|GROUP_(?:ARRAY|OBJECT)|INSERT|KEYS|LENGTH"
    r"|OBJECT(?:_?AGG|_KEYS)?|PATCH|PATH_(?:EXISTS|MATCH|QUERY(?:_ARRAY|_FIRST)?)|POPULATE_RECORD(?:SET)?|PRETTY"
    r"|QUERY|QUOTE|REMOVE|REPLACE|SEARCH|SET|STRIP_NULLS|TABLE|TO_RECORD(?:SET)?|TREE|TYPE(?:OF)?|UNQUOTE|VALID"
    r"|VALUE))?"
    r"|PG_GET_(?:\w+DEF|EXPR|FUNCTION_\w+|KEYWORDS|SERIAL_SEQUENCE|USERBYID)|PG_STAT_GET_\w+"
    r"|HAS_(?:ANY_COLUMN|COLUMN|DATABASE|FUNCTION|SCHEMA|SEQUENCE|TABLE)_PRIVILEGE"
    r"|PRAGMA_(?:\w+_X?INFO|\w+_LIST|\w+_CHECK|PAGE_\w+|\w+_VERSION)"
    r"|DUCKDB_(?:COLUMNS|CONSTRAINTS|DATABASES|EXTENSIONS|FUNCTIONS|INDEXES|SCHEMAS|SETTINGS|TABLES|VIEWS)"
)
_READS_FILES = re.compile(r"READ_(?:CSV|JSON|NDJSON|PARQUET|XLSX)(?:_AUTO)?|PARQUET_(?:SCAN|SCHEMA|METADATA)")
# Keywords and types, after which a parenthesis is no call.
_SYNTAX = _names(
    "against all and any apply array as asc between by case check conflict cube default desc describe "
    "distinct else escape except exclude exists explain filter force from group having ilike in index "
    "intersect interval into is join key lateral like limit match materialized minus not of offset on or "
    "over overlaps partition pivot primary qualify recursive regexp repeatable returning rollup row rows "
    "select set sets similar some summarize system bernoulli table tablesample then to top union unique "
    "unpivot using value values when where window with within zone analyze analyse copy first next option "
    "bigint binary bit char character date datetime datetime2 dec decimal double float int integer nchar "
    "numeric nvarchar struct text time timestamp timestamptz varbinary varchar varying vector"
)
# A name after one of these is a table's or an alias, with its columns.
_NAMES_A_TABLE = _names("as into table references copy with recursive analyze analyse vacuum insert")
_BUILT_IN_SCHEMAS = ("PG_CATALOG", "INFORMATION_SCHEMA")


def effects_of_functions(words: Sequence[str]) -> Iterator[Effect]:
    for at, word in enumerate(words[:-1]):
        after = words[at + 1]
        if word in ("FROM", "JOIN") and re.fullmatch(r"""['"][^'"]*(/[^'"]*|\.[a-z]{3,7})['"]""", after):
            yield _source(after)
        elif (word, after) == ("NEXT", "VALUE") or (word, after) == (".", "NEXTVAL"):
            yield Unknown("a step of a sequence")
        elif (
            after == "("
            and (word[0].isalpha() or word[0] in '_"`]' or (word[1:] and word[0] == "["))
            and _is_call(words, at)
        ):
            qualified = at > 1 and words[at - 1] == "." and words[at - 2] not in _BUILT_IN_SCHEMAS
            if _READS_FILES.fullmatch(word) and not qualified:
                yield from _sources(words[at + 2 : at + 200])
            elif qualified or not (word in _PURE or word in _SYNTAX or _PURE_FAMILIES.fullmatch(word)):
                name = "".join(words[at - 2 * qualified : at + 1])
                yield Unknown(f"the SQL function {name[:60].lower()}")


def _is_call(words: Sequence[str], at: int) -> bool:
    start = at
    while start > 1 and words[start - 1] == "." and at - start < 6:
        start -= 2
    before = words[start - 1] if start else ""
    if before in _NAMES_A_TABLE or (before == ":" and words[start - 2] == ":"):
        return False
    columns = words[at + 2 : at + 100]
    end = columns.index(")") if ")" in columns else len(columns)
    if not columns[:end] or not all(word == "," or word[0].isalpha() for word in columns[:end]):
        return True
    # `(…) alias (a, b)`, and `, name (a, b) AS (` after `WITH`. In `DISTINCT ON (a) f(b)` it is a call.
    is_alias = before == ")" and {"ON", "TOP", "OPERATOR"}.isdisjoint(_before_group(words, start - 1))
    follows = list(columns[end + 1 : end + 3])
    return not is_alias and follows not in (["AS", "("], ["AS", "MATERIALIZED"])


def _before_group(words: Sequence[str], closer: int) -> Sequence[str]:
    depth = 0
    for at in range(closer, max(0, closer - 2000), -1):
        depth += (words[at] == ")") - (words[at] == "(")
        if not depth:
            return words[at - 1 : at]
    return ["ON"]


def _sources(arguments: Sequence[str]) -> Iterator[Effect]:
    """The first argument is a file, or a list of them."""
    listed = arguments[:1] == ["["] and "]" in arguments
    first = arguments[1 : arguments.index("]")] if listed else arguments[:1]
    plain = listed or list(arguments[1:2]) in ([","], [")"])
    for word in first:
        if word != ",":
            yield _source(word) if plain and word[0] in "'\"" else Unknown("a file whose name is worked out")


def _source(quoted: str) -> Effect:
    return Connect(quoted[1:-1]) if "://" in quoted else Read(quoted[1:-1])
