package dev.tufa.adapter.postgres;

import static dev.tufa.adapter.postgres.PgSetting.DATABASE;
import static java.util.stream.Collectors.joining;

import dev.tufa.streaming.batch.Schema;
import java.util.Collections;
import java.util.List;

/** A table's primary key, which PostgreSQL's catalog shows as a constraint and as an index. */
record PrimaryKey(PgTable table) {
  /** A table's id leaves room for those of its index and its constraint. */
  static final int IDS_PER_TABLE = 3;

  static final int BTREE = 403;

  long indexOid() {
    return table.oid() + 1;
  }

  long constraintOid() {
    return table.oid() + 2;
  }

  String name() {
    return table.name() + "_pkey";
  }

  private Schema columns() {
    return table.columns().select(table.key());
  }

  /** With 0, the statement that would make the index; else the name of its nth column. */
  String indexText(long column) {
    return column == 0
        ? "CREATE UNIQUE INDEX %s ON public.%s USING btree %s"
            .formatted(
                ValueFunctions.quoted(name()), ValueFunctions.quoted(table.name()), columnList())
        : column < 0 || column > columns().size()
            ? ""
            : ValueFunctions.quoted(columns().column((int) column - 1).name());
  }

  String constraintText() {
    return "PRIMARY KEY " + columnList();
  }

  private String columnList() {
    return columns().names().stream().map(ValueFunctions::quoted).collect(joining(", ", "(", ")"));
  }

  /** Adds what it has to say to a table of either schema. */
  void addTo(String catalogTable, NamedRows rows) {
    Long schema = PgCatalog.SCHEMAS.get(table.schema());
    List<Integer> numbers = table.key().stream().map(index -> index + 1).toList();
    int count = numbers.size();
    String constraint =
        "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name ";
    switch (catalogTable) {
      case "pg_class" ->
          rows.add(
              "oid relname relnamespace relowner relam relkind relnatts relpersistence relreplident relispopulated",
              indexOid(),
              name(),
              schema,
              PgCatalog.OWNER_OID,
              BTREE,
              "i",
              count,
              "p",
              "n",
              true);
      case "pg_attribute" ->
          CatalogRows.addColumns(
              new PgTable(indexOid(), table.schema(), name(), "INDEX", columns(), List.of(), null),
              rows);
      case "pg_index" ->
          rows.add(
              "indexrelid indrelid indnatts indnkeyatts indkey indoption indisunique indisprimary indimmediate"
                  + " indisvalid indisready indislive",
              indexOid(),
              table.oid(),
              count,
              count,
              numbers,
              Collections.nCopies(count, 0),
              true,
              true,
              true,
              true,
              true,
              true);
      case "pg_indexes" ->
          rows.add(
              "schemaname tablename indexname indexdef",
              table.schema(),
              table.name(),
              name(),
              indexText(0));
      case "pg_constraint" ->
          rows.add(
              "oid conname connamespace contype conrelid conindid conkey convalidated conislocal connoinherit",
              constraintOid(),
              name(),
              schema,
              "p",
              table.oid(),
              indexOid(),
              numbers,
              true,
              true,
              true);
      case "table_constraints" ->
          rows.add(
              constraint + "constraint_type is_deferrable initially_deferred enforced",
              DATABASE,
              table.schema(),
              name(),
              DATABASE,
              table.schema(),
              table.name(),
              "PRIMARY KEY",
              "NO",
              "NO",
              "YES");
      case "key_column_usage" -> {
        for (int i = 0; i < count; i++) {
          rows.add(
              constraint + "column_name ordinal_position",
              DATABASE,
              table.schema(),
              name(),
              DATABASE,
              table.schema(),
              table.name(),
              columns().column(i).name(),
              i + 1);
        }
      }
      case "constraint_column_usage" ->
          columns()
              .names()
              .forEach(
                  column ->
                      rows.add(
                          constraint + "column_name",
                          DATABASE,
                          table.schema(),
                          name(),
                          DATABASE,
                          table.schema(),
                          table.name(),
                          column));
      default -> {}
    }
  }
}
