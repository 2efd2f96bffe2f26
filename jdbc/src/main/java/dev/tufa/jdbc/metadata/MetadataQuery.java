package dev.tufa.jdbc.metadata;

import dev.tufa.jdbc.backend.CatalogListing;
import dev.tufa.jdbc.value.JdbcType;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.sql.DatabaseMetaData;
import java.sql.Types;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers one metadata query of JDBC. Tufa has no catalogs, so a table's name has two parts. Names
 * match patterns in any letter case, as they do in SQL.
 */
public final class MetadataQuery {
  private static final List<String> SCHEMAS = List.of("public", "sys");
  private static final int MAX_DECIMAL_DIGITS = 38;
  private static final int MAX_LISTED_ARGUMENTS = 16;

  private final Supplier<CatalogListing> catalog;
  private final @Nullable Object[] arguments;
  private final BatchBuilder rows;

  /** Runs the {@link DatabaseMetaData} method of this name, with that method's arguments. */
  public MetadataQuery(
      Supplier<CatalogListing> catalog, String method, @Nullable Object... arguments) {
    this.catalog = catalog;
    this.arguments = arguments;
    this.rows = new BatchBuilder(Layouts.of(method));
    switch (method) {
      case "getSchemas" -> SCHEMAS.stream().filter(matching(1)).forEach(this::add);
      case "getTableTypes" -> Stream.of("SYSTEM TABLE", "TABLE", "VIEW").forEach(this::add);
      case "getTables" -> addTables();
      case "getColumns" -> tables().forEach(this::addColumns);
      case "getPrimaryKeys" ->
          tables()
              .filter(table -> table.name().equalsIgnoreCase((String) arguments[2]))
              .forEach(this::addKey);
      case "getTypeInfo" -> addTypes();
      case "getFunctions" -> functions().forEach(this::addFunction);
      case "getFunctionColumns" -> functions().forEach(this::addArguments);
      default -> {}
    }
  }

  public Schema columns() {
    return rows.schema();
  }

  /** The answer, which can be taken once. */
  public Batch takeRows() {
    return rows.build();
  }

  /** Adds a row. Columns that are left out at the end are NULL. */
  private void add(@Nullable Object... values) {
    for (int i = 0; i < columns().size(); i++) {
      rows.set(i, i < values.length ? Values.store(columns().type(i), values[i]) : null);
    }
    rows.endRow();
  }

  private Predicate<String> matching(int argument) {
    return argument < arguments.length && arguments[argument] instanceof String pattern
        ? new NamePattern(pattern)
        : name -> true;
  }

  private Stream<CatalogListing.Table> tables() {
    Predicate<String> schema = matching(1);
    Predicate<String> name = matching(2);
    return catalog.get().tables().stream()
        .filter(table -> schema.test(table.schema()) && name.test(table.name()))
        .sorted(
            Comparator.comparing(CatalogListing.Table::schema)
                .thenComparing(CatalogListing.Table::name));
  }

  /** Tools list only the standard types, so a stream is a TABLE and its kind is in REMARKS. */
  private static String tableType(CatalogListing.Table table) {
    return table.schema().equals("sys")
        ? "SYSTEM TABLE"
        : table.kind().equals("VIEW") ? "VIEW" : "TABLE";
  }

  private void addTables() {
    tables()
        .filter(
            table ->
                !(arguments[3] instanceof String[] types)
                    || Stream.of(types).anyMatch(tableType(table)::equalsIgnoreCase))
        .sorted(Comparator.comparing(MetadataQuery::tableType))
        .forEach(table -> add(null, table.schema(), table.name(), tableType(table), table.kind()));
  }

  private void addKey(CatalogListing.Table table) {
    for (String column : table.key().stream().sorted().toList()) {
      add(null, table.schema(), table.name(), column, table.key().indexOf(column) + 1);
    }
  }

  private void addColumns(CatalogListing.Table table) {
    Predicate<String> name = matching(3);
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().column(i);
      if (name.test(column.name())) {
        JdbcType type = JdbcType.of(column.type());
        add(
            null,
            table.schema(),
            table.name(),
            column.name(),
            type.code(),
            type.name(),
            type.precision(),
            null,
            type.scale(),
            10,
            column.nullable() ? 1 : 0,
            null,
            null,
            null,
            null,
            type.code() == Types.VARCHAR ? type.precision() : null,
            i + 1,
            column.nullable() ? "YES" : "NO",
            null,
            null,
            null,
            null,
            "NO",
            "NO");
      }
    }
  }

  private void addTypes() {
    Stream.of(
            "BOOLEAN",
            "TINYINT",
            "SMALLINT",
            "INTEGER",
            "BIGINT",
            "REAL",
            "DOUBLE",
            "DECIMAL",
            "VARCHAR",
            "VARBINARY",
            "DATE",
            "TIME",
            "TIMESTAMP")
        .map(DataType.Kind::valueOf)
        .map(
            kind ->
                switch (kind) {
                  case DECIMAL -> DataType.of(kind, MAX_DECIMAL_DIGITS, MAX_DECIMAL_DIGITS);
                  case TIMESTAMP -> DataType.TIMESTAMP;
                  default -> DataType.of(kind);
                })
        .sorted(Comparator.comparing(type -> JdbcType.of(type).code()))
        .forEach(this::addType);
  }

  private void addType(DataType type) {
    JdbcType jdbc = JdbcType.of(type);
    String prefix =
        switch (type.kind()) {
          case VARCHAR -> "'";
          case VARBINARY -> "X'";
          case DATE, TIME, TIMESTAMP -> jdbc.name() + " '";
          default -> null;
        };
    String parameters =
        switch (type.kind()) {
          case DECIMAL -> "precision,scale";
          case VARCHAR, VARBINARY -> "length";
          case TIMESTAMP -> "precision";
          default -> null;
        };
    boolean text = type.kind() == DataType.Kind.VARCHAR;
    add(
        jdbc.name(),
        jdbc.code(),
        jdbc.precision(),
        prefix,
        prefix == null ? null : "'",
        parameters,
        DatabaseMetaData.typeNullable,
        text,
        text ? DatabaseMetaData.typeSearchable : DatabaseMetaData.typePredBasic,
        false,
        false,
        false,
        jdbc.name(),
        0,
        jdbc.scale(),
        null,
        null,
        10);
  }

  /** Functions are in no schema. A tool that browses the default one sees them there. */
  private Stream<CatalogListing.Function> functions() {
    Predicate<String> name = matching(2);
    return matching(1).test(SCHEMAS.get(0))
        ? catalog.get().functions().stream()
            .filter(function -> name.test(function.name()))
            .sorted(Comparator.comparing(CatalogListing.Function::name))
        : Stream.empty();
  }

  private void addFunction(CatalogListing.Function function) {
    add(null, null, function.name(), null, DatabaseMetaData.functionNoTable, function.name());
  }

  /** A function takes any types that suit it, so its arguments are listed as ANY. */
  private void addArguments(CatalogListing.Function function) {
    int count =
        function.maxArguments() > MAX_LISTED_ARGUMENTS
            ? function.minArguments()
            : function.maxArguments();
    Predicate<String> wanted = matching(3);
    for (int position = 0; position <= count; position++) {
      String name = position == 0 ? "result" : "argument" + position;
      if (wanted.test(name)) {
        add(
            null,
            null,
            function.name(),
            name,
            position == 0 ? DatabaseMetaData.functionReturn : DatabaseMetaData.functionColumnIn,
            Types.JAVA_OBJECT,
            "ANY",
            null,
            null,
            null,
            null,
            DatabaseMetaData.functionNullable,
            position > function.minArguments() ? "optional" : null,
            null,
            position,
            "YES",
            function.name());
      }
    }
  }
}
