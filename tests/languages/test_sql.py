"""An innocent name or first word does not outrank what a statement can do. Nothing here is run."""

import pytest

from shall.effects import Connect, Deed, Read, Unknown, Write
from shall.languages import effects_of_code

QUERY, CHANGE, DESTROY = Deed.QUERY, Deed.CHANGE_DATA, Deed.DESTROY_DATA

ONLY_READ = [
    "select count(*), max(a), pg_catalog.pg_size_pretty(pg_total_relation_size('t')) from t",
    "select a::numeric(9, 2), cast(b as varchar(9)), c::my_type(3) from t where d in (1) and not (e or f)",
    "select count(*) filter (where a), rank() over (partition by b order by (c)) from t join u using (a)",
    "with recursive t(n) as (values (1)), u(a, b) as (select 1, 2) select * from t, (values (1)) v(x)",
    "select * from unnest(array[1]) with ordinality as t(a, n), json_each('[]'), pragma_table_info('t')",
    "select distinct on (a) lower(b), truncate(c, 2), replace(d, 'x', 'y'), insert_date, t.drop from t",
    "select * from t where a = any(b) for update of t",
    "select backup, kill from t order by restore",
    "show create table t; show grants; describe t",
    "explain analyze select 1; explain (format json) delete from t; explain select my_function()",
    "pragma table_info(t); pragma main.journal_mode; pragma foreign_keys = on; pragma integrity_check(9)",
    "set search_path = a; set local statement_timeout to default; begin; reset all; rollback",
    "select a into @x from t",
    "\\c shop\n\\d update\n\\set limit 9\n\\x",
]
EFFECTS = {
    "select * into u from t": [CHANGE],
    "(select 1 into u)": [CHANGE],
    "(select a into outfile '/a' from t)": [Write("/a"), QUERY],
    "explain analyze delete from t": [DESTROY],
    "explain (analyze, buffers) update t set a = 1": [DESTROY],
    "explain analyze create table u as select 1": [CHANGE],
    "explain analyze merge into t using u on a when matched then delete": [CHANGE],
    "describe analyze delete from t": [DESTROY],
    "analyze delete from t": [QUERY, DESTROY],
    "with m as (merge into t using u on a when matched then delete) select 1": [QUERY, CHANGE],
    "with u as (select 1) replace into t select * from u": [QUERY, CHANGE],
    "with u as (select 1) insert or ignore into t select * from u": [QUERY, CHANGE],
    "with u as (update t set a = 1 returning *) select * from u": [QUERY, DESTROY],
    "merge into t using u on a when not matched by source then delete": [DESTROY],
    "set statement max_statement_time = 1 for delete from t": [QUERY, DESTROY],
    "delete from t where t.a = t.a": [DESTROY],
    **{
        f"pragma {setting}": [CHANGE]
        for setting in ("user_version(3)", "main.journal_mode = off", "optimize")
    },
    "select * from read_csv('/a', header = true), 'b.parquet' join './c' on 1": [
        QUERY,
        Read("/a"),
        Read("./c"),
    ],
    "select * from read_json(['/a', 'http://h'])": [QUERY, Read("/a"), Connect("http://h")],
    "select 1 \\gx /a": [QUERY, Write("/a")],
}
NOT_VOUCHED_FOR = [
    "select public.delete_all_users()",
    "select public.count(*)",
    "select refresh_totals()",
    'select "count"(1)',
    "select [dbo].[tidy](1)",
    "select * from t join u on tidy(a)",
    "select * from tidy() as t(a int)",
    "select distinct on (a) tidy(b) from t",
    "select nextval('s')",
    "select next value for s",
    "select pg_advisory_lock(1)",
    "select pg_switch_wal()",
    "values (tidy())",
    "set @a = tidy()",
    "explain analyze select tidy()",
    "explain analyze execute p",
    "copy (select tidy()) to stdout",
    "insert into t values (tidy())",
    "set @@global.read_only = 0",
    "set a = 1, global b = 2",
    "reset binary logs to 1",
    "commit prepared 'a'",
    "select 1 shutdown",
    "select 1 alter table t add a int",
    "use d insert t values (1)",
    "\\set q '; drop table t'\nselect 1 :q",
    "select * from read_csv('/a' || 'b')",
]


@pytest.mark.parametrize("code", ONLY_READ)
def test_queries_only_read(code):
    assert effects_of_code("sql", code) == [QUERY]


@pytest.mark.parametrize(("code", "effects"), EFFECTS.items())
def test_effects(code, effects):
    assert effects_of_code("sql", code) == effects


@pytest.mark.parametrize("code", NOT_VOUCHED_FOR)
def test_what_is_not_shown_harmless_is_unknown(code):
    assert any(isinstance(effect, Unknown) for effect in effects_of_code("sql", code))


@pytest.mark.parametrize("code", ["select 1 as [']; drop table t; --']", "select 1 \\c drop table t;"])
def test_a_statement_that_only_one_client_would_run_counts(code):
    assert DESTROY in effects_of_code("sql", code)
