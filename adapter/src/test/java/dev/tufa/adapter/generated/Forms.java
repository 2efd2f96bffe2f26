package dev.tufa.adapter.generated;

import java.util.List;

/** The functions and operators that are generated. */
final class Forms {
  /** DuckDB takes NaN for a number above all others. This is how Tufa compares with it. */
  static final String MACRO =
      "CREATE MACRO ieee(a, b, plain, with_nan) AS CASE WHEN a IS NULL OR b IS NULL THEN NULL"
          + " WHEN a::VARCHAR ILIKE '%nan' OR b::VARCHAR ILIKE '%nan' THEN with_nan ELSE plain END";

  static final List<Form> SCALARS =
      Form.parse(
          """
          I ({I} + {I})
          I ({I} - {I})
          I ({I} * {I})
          I ({I} / nullif({I}, 0))
          I ({I} % nullif({I}, 0))
          I mod({I}, 3)
          I (- {I})
          I abs({I})
          I sign({I})
          I CAST({I} AS BIGINT)
          I CAST({N} AS INTEGER)
          I TRY_CAST({D} AS BIGINT) ~ TRY_CAST(round({D}) AS BIGINT)
          I TRY_CAST({V} AS INTEGER)
          I CAST({B} AS INTEGER)
          I char_length({V}) ~ length({V})
          I position(upper({V}) IN {V})
          I extract(MONTH FROM {T})
          I extract(ISODOW FROM {C})
          I extract(SECOND FROM {T})
          I extract(DOY FROM {C})
          I extract(WEEK FROM {T})
          I hour({T})
          I year({C})
          I ({C} - {C})
          I timestampdiff(MINUTE, {T}, {T}) ~ date_sub('minute', {T}, {T})
          I char_length(left({V}, CAST(abs({I}) % 3 AS BIGINT))) ~ length(left({V}, abs({I}) % 3))
          I bitxor({I}, {I}) ~ xor({I}, {I})
          I (CAST({I} AS BIGINT) * 4000000000 / 4000000000)
          I CAST(json_object('a': {I}) ->> 'a' AS INTEGER) ~ {I}
          I json_value(json_array({I} NULL ON NULL), '$[0]' RETURNING BIGINT) ~ {I}
          D json_value(json_object('a': {N}), '$.a' RETURNING DOUBLE) ~ {N}::DOUBLE
          D (CAST({N} AS VARCHAR) * {I}) ~ ({N}::DOUBLE * {I})
          D CAST(CAST({D} AS VARCHAR) AS DOUBLE) ~ {D}
          D CAST(CAST({D} AS REAL) AS DOUBLE)
          D (CAST({N} AS REAL) + {D})
          D trunc({D})
          N round({N}, 1)
          V (json_object('a': json_array({V} NULL ON NULL)) -> 'a' ->> 0) ~ {V}
          V CAST({V} AS CHAR(1)) ~ left({V}, 1)
          B (CAST({N} AS VARCHAR) > {I}) ~ ({N} > {I})
          B ({I} IN (CAST({N} AS VARCHAR), '3')) ~ ({I} IN ({N}, 3))
          B (({I}, {V}) IS DISTINCT FROM ({I}, {V}))
          T ({T} AT TIME ZONE 'Asia/Tokyo') ~ ({T} + INTERVAL 9 HOUR)
          T to_utc({T}, '-05:30') ~ ({T} + INTERVAL 330 MINUTE)
          T date_trunc('day', {T}, 'Asia/Tokyo') ~ (date_trunc('day', {T} + INTERVAL 9 HOUR) - INTERVAL 9 HOUR)
          T ({T} + INTERVAL '1' MINUTE * {N}) ~ ({T} + to_milliseconds(CAST(60000 * {N} AS BIGINT)))
          D ({D} + {D})
          D ({D} - {D})
          D ({D} * {D})
          D ({D} - {I})
          D ({N} + {D})
          D ({D} / 4)
          D (- {D})
          D abs({D})
          D floor({D})
          D ceil({D})
          D round({D})
          D CAST({I} AS DOUBLE)
          D {N}::DOUBLE
          D coalesce({I}, {D})
          D CASE WHEN {B} THEN {N} ELSE {D} END
          N ({N} + {N})
          N ({N} - {I})
          N ({N} * {I})
          N (- {N})
          N abs({N})
          N floor({N})
          N round({N})
          N CAST({I} AS DECIMAL(18, 2))
          N coalesce({N}, {I})
          V ({V} || {V})
          V concat({V}, {V})
          V upper({V})
          V lower({V})
          V trim({V})
          V substring({V}, 2)
          V substring({V} FROM 1 FOR 1)
          V replace({V}, 'a', {V})
          V left({V}, 1)
          V reverse({V})
          V CAST({I} AS VARCHAR)
          V CAST({C} AS VARCHAR)
          B ({B} AND {B})
          B ({B} AND {B})
          B ({B} OR {B})
          B ({B} OR {B})
          B (NOT {B})
          B (NOT {B})
          B ({B} IS TRUE)
          B ({B} IS NOT TRUE)
          B ({B} IS FALSE)
          B ({B} IS NOT FALSE)
          B ({X} IS NULL)
          B ({X} IS NOT NULL)
          B ({X} IS DISTINCT FROM {X})
          B ({X} IS NOT DISTINCT FROM {X})
          B ({I} BETWEEN {I} AND {I})
          B ({T} NOT BETWEEN {T} AND {T})
          B ({D} BETWEEN 0 AND 3)
          B ({D} NOT BETWEEN 0 AND 3)
          B ({I} IN (1, 2, {I}))
          B ({I} NOT IN (0, 3, {I}))
          B ({V} IN ('a', 'Zoë', {V}))
          B ({V} NOT IN ('a', 'ab'))
          B ({D} IN (0, 1, 2.5))
          B ({D} NOT IN (0, 3))
          B ({N} IN (1, 2.5))
          B ({I} < {N}) ~ ({I}::DOUBLE < {N}::DOUBLE)
          B ({C} <= {T})
          B ({V} LIKE 'a%')
          B ({V} NOT LIKE '_')
          B ({V} ILIKE 'b')
          B is_nan({D}) ~ isnan({D})
          T ({T} + INTERVAL '7' SECOND)
          T ({T} - INTERVAL '1' MONTH)
          T date_trunc('minute', {T})
          T date_trunc('week', {T})
          T time_bucket(INTERVAL '7' SECOND, {T})
          T time_bucket('2 weeks', {T}) ~ time_bucket(INTERVAL 14 DAY, {T})
          T time_bucket(INTERVAL '5' MONTH, {T})
          T time_bucket(INTERVAL '1' HOUR, {T}, INTERVAL '25' MINUTE)
          T date_bin('90 s', {T}, TIMESTAMP '2024-03-01 00:00:01') ~ time_bucket(INTERVAL 90 SECOND, {T}, TIMESTAMP '2024-03-01 00:00:01')
          T time_bucket('1 day', {T}, '+09:00') ~ (time_bucket(INTERVAL 1 DAY, {T} + INTERVAL 9 HOUR) - INTERVAL 9 HOUR)
          C time_bucket(INTERVAL '3' DAY, {C})
          T to_timestamp({N}) ~ make_timestamp(CAST({N} * 1000000 AS BIGINT))
          V regexp_extract({V}, '(a)(.)', 2)
          V format('{:>4}:{}', {V}, {I}) ~ format('{:>4}:{}', {V}, CAST({I} AS BIGINT))
          T CAST({C} AS TIMESTAMP)
          C CAST({T} AS DATE)
          C ({C} + CAST({I} AS INTEGER))
          X CASE WHEN {B} THEN {X} ELSE {X} END
          X CASE WHEN {B} THEN {X} WHEN {B} THEN {X} END
          X CASE {I} WHEN 1 THEN {X} WHEN {I} THEN {X} ELSE {X} END
          X if({B}, {X}, {X})
          X coalesce({X}, {X})
          X greatest({X}, {X})
          X least({X}, {X})
          I nullif({I}, {I})
          V nullif({V}, {V})
          D nullif({D}, 0)
          R ({D} / nullif({D}, 0))
          R ({N}::DOUBLE / nullif({N}, 0))
          R sqrt(abs({D}))
          R power({I}, 2)
          R ln(abs({D}) + 1)
          """);

  /** These work in groups and over frames. */
  static final List<Form> AGGREGATES =
      Form.parse(
          """
          I count(*)@
          I count({X})@
          I count(DISTINCT {X})@
          I sum({I})@ ~ CAST(sum({I})@ AS BIGINT)
          I sum(DISTINCT {I})@ ~ CAST(sum(DISTINCT {I})@ AS BIGINT)
          I sum({B})@ ~ CAST(sum({B})@ AS BIGINT)
          D sum({D})@
          D median({I})@
          N sum({N})@ ~ CAST(sum({N})@ AS DECIMAL(18, 2))
          I count_if({B})@ ~ coalesce(count_if({B})@, 0)::BIGINT
          B bool_and({B})@
          B bool_or({B})@
          I bit_or({I})@
          I bit_xor({I})@
          X min({X})@
          X max({X})@
          R avg({I})@
          R avg({D})@
          R avg({N})@
          R avg(DISTINCT {I})@
          R stddev_samp({I})@
          R var_pop({N})@
          R covar_pop({I}, {I})@
          R regr_sxx({I}, {I})@
          R percentile({I}, 30)@ ~ quantile_cont({I}, 0.3)@
          R mad({I})@ ~ mad(CAST({I} AS DOUBLE))@
          """);

  /** These work in groups alone. {@code #} stands for an order of the group's rows without ties. */
  static final List<Form> ORDERED_AGGREGATES =
      Form.parse(
          """
          V string_agg({V}, '/' ORDER BY #)@
          V listagg({V}) WITHIN GROUP (ORDER BY #)@ ~ string_agg({V}, ',' ORDER BY #)@
          X (array_agg({X} ORDER BY #)@)[2]
          X first({X} ORDER BY #)@
          X last({X} ORDER BY #)@
          X max_by({X}, {I} ORDER BY #)@ ~ arg_max_null({X}, {I} ORDER BY #)@
          X min_by({X}, {V} ORDER BY #)@ ~ arg_min_null({X}, {V} ORDER BY #)@
          X arg_max({X}, {T} ORDER BY #)@ ~ arg_max_null({X}, {T} ORDER BY #)@
          X arg_min({X}, {I} ORDER BY #)@ ~ arg_min_null({X}, {I} ORDER BY #)@
          I cardinality(array_agg(DISTINCT {X})@) ~ len(array_agg(DISTINCT {X})@)
          I count(DISTINCT {I}, {V})@ ~ count(DISTINCT ({I} || '/' || {V}))@
          """);

  /** These give the same for rows that tie. */
  static final List<Form> RANKS =
      Form.parse(
          """
          I rank()@
          I dense_rank()@
          R percent_rank()@
          R cume_dist()@
          """);

  /** These need an order without ties, and take no frame. */
  static final List<Form> NEIGHBOURS =
      Form.parse(
          """
          I row_number()@
          I ntile(3)@
          X lag({X})@
          X lag({X}, 2)@
          X lead({X})@
          I lag({I}, 1, 9)@
          V lead({V}, 2, 'none')@
          """);

  /** These need an order without ties. */
  static final List<Form> EDGES =
      Form.parse(
          """
          X first_value({X})@
          X last_value({X})@
          X last_value({X}) IGNORE NULLS@ ~ last_value({X} IGNORE NULLS)@
          X first_value({X}) IGNORE NULLS@ ~ first_value({X} IGNORE NULLS)@
          X nth_value({X}, 2)@
          """);

  private Forms() {}
}
