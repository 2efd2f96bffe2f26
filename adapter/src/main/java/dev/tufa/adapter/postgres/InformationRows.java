package dev.tufa.adapter.postgres;

import static dev.tufa.adapter.postgres.PgSetting.DATABASE;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@code information_schema}. The tables of what Tufa lacks, such as sequences, have
 * none.
 */
final class InformationRows {
  private InformationRows() {}

  static void add(String name, PgCatalog catalog, NamedRows rows) {
    switch (name) {
      case "schemata" ->
          PgCatalog.SCHEMAS
              .keySet()
              .forEach(
                  schema ->
                      rows.add(
                          "catalog_name schema_name schema_owner",
                          DATABASE,
                          schema,
                          PgCatalog.OWNER));
      case "character_sets" ->
          rows.add("character_set_name character_repertoire form_of_use", "UTF8", "UCS", "UTF8");
      case "tables" ->
          catalog
              .tables()
              .forEach(
                  table ->
                      rows.add(
                          "table_catalog table_schema table_name table_type is_insertable_into is_typed",
                          DATABASE,
                          table.schema(),
                          table.name(),
                          table.takesRows() ? "BASE TABLE" : "VIEW",
                          yesOrNo(table.takesRows()),
                          "NO"));
      case "views" ->
          catalog.tables().stream()
              .filter(table -> !table.takesRows())
              .forEach(
                  view ->
                      rows.add(
                          "table_catalog table_schema table_name view_definition check_option is_updatable is_insertable_into",
                          DATABASE,
                          view.schema(),
                          view.name(),
                          view.query(),
                          "NONE",
                          "NO",
                          "NO"));
      case "columns" ->
          catalog
              .tables()
              .forEach(
                  table ->
                      IntStream.range(0, table.columns().size())
                          .forEach(i -> addColumn(table, i, rows)));
      default -> {}
    }
  }

  private static String yesOrNo(boolean yes) {
    return yes ? "YES" : "NO";
  }

  private static void addColumn(PgTable table, int index, NamedRows rows) {
    Column column = table.columns().column(index);
    DataType type = column.type();
    PgType item = PgType.of(type);
    boolean isArray = PgType.isArray(type);
    boolean isDecimal = type.kind() == DataType.Kind.DECIMAL;
    Integer digits = isArray ? null : digits(type);
    rows.add(
        "table_catalog table_schema table_name column_name ordinal_position is_nullable data_type"
            + " character_maximum_length numeric_precision numeric_precision_radix numeric_scale datetime_precision"
            + " udt_catalog udt_schema udt_name is_self_referencing is_identity identity_cycle is_generated is_updatable",
        DATABASE,
        table.schema(),
        table.name(),
        column.name(),
        index + 1,
        yesOrNo(column.nullable() || !table.takesRows()),
        isArray ? "ARRAY" : item.sqlName,
        !isArray && item == PgType.VARCHAR ? type.precision() : null,
        digits,
        digits == null ? null : isDecimal ? 10 : 2,
        type.isInteger() || isDecimal ? type.scale() : null,
        !isArray && item.category == 'D' ? Math.max(0, PgType.modifierOf(type)) : null,
        DATABASE,
        PgCatalog.CATALOG,
        (isArray ? "_" : "") + item.catalogName(),
        "NO",
        "NO",
        "NO",
        "NEVER",
        yesOrNo(table.kind().equals("TABLE")));
  }

  private static @Nullable Integer digits(DataType type) {
    return switch (PgType.of(type)) {
      case INT2, INT4, INT8 -> PgType.lengthOf(type) * Byte.SIZE;
      case FLOAT4 -> 24;
      case FLOAT8 -> 53;
      case NUMERIC -> type.precision();
      default -> null;
    };
  }
}
