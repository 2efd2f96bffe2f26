package dev.tufa.adapter.postgres;

import static dev.tufa.adapter.postgres.PgCatalog.OWNER;
import static dev.tufa.adapter.postgres.PgCatalog.OWNER_OID;
import static dev.tufa.adapter.postgres.PgCatalog.SCHEMAS;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import java.util.stream.Stream;

/** The rows of {@code pg_catalog}. The tables of what Tufa lacks, such as triggers, have none. */
final class CatalogRows {
  static final int UTF8 = 6;

  /** Drivers tell an array by the name of the function that reads it. Their ids start here. */
  private static final int RECEIVERS = 5000;

  private static final int DEFAULT_COLLATION = 100;
  private static final int DEFAULT_TABLESPACE = 1663;

  private CatalogRows() {}

  static void add(String name, PgCatalog catalog, NamedRows rows) {
    switch (name) {
      case "pg_namespace" ->
          SCHEMAS.forEach(
              (schema, oid) -> rows.add("oid nspname nspowner", oid, schema, OWNER_OID));
      case "pg_type" -> Stream.of(PgType.values()).forEach(type -> addType(type, rows));
      case "pg_proc" -> {
        addReceiver(RECEIVERS, "array_recv", PgType.BYTEA, rows);
        Stream.of(PgType.values())
            .forEach(
                type -> addReceiver(RECEIVERS + type.oid, type.catalogName() + "recv", type, rows));
      }
      case "pg_database" ->
          rows.add(
              "oid datname datdba encoding datlocprovider datallowconn datconnlimit dattablespace datcollate datctype",
              5,
              PgSetting.DATABASE,
              OWNER_OID,
              UTF8,
              "c",
              true,
              -1,
              DEFAULT_TABLESPACE,
              "C",
              "C");
      case "pg_tablespace" ->
          rows.add("oid spcname spcowner", DEFAULT_TABLESPACE, "pg_default", OWNER_OID);
      case "pg_collation" ->
          rows.add(
              "oid collname collnamespace collowner collprovider collisdeterministic collencoding",
              DEFAULT_COLLATION,
              "default",
              SCHEMAS.get(PgCatalog.CATALOG),
              OWNER_OID,
              "d",
              true,
              -1);
      case "pg_roles" ->
          rows.add(
              "oid rolname rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication rolbypassrls rolconnlimit",
              OWNER_OID,
              OWNER,
              false,
              true,
              false,
              false,
              false,
              false,
              false,
              -1);
      case "pg_user" ->
          rows.add("usesysid usename usesuper usecreatedb", OWNER_OID, OWNER, false, false);
      case "pg_am" -> rows.add("oid amname amtype", PrimaryKey.BTREE, "btree", "i");
      case "pg_settings" ->
          PgSetting.ALL.forEach(
              each ->
                  rows.add("name setting boot_val", each.name(), each.initial(), each.initial()));
      case "pg_get_keywords" ->
          SqlText.reservedWords().forEach(word -> rows.add("word catcode", word, "R"));
      default -> catalog.tables().forEach(table -> addTable(name, table, rows));
    }
  }

  private static void addType(PgType type, NamedRows rows) {
    String names =
        "oid typname typlen typcategory typelem typarray typinput typreceive"
            + " typnamespace typowner typtype typisdefined typdelim typtypmod typcollation";
    Long schema = SCHEMAS.get(PgCatalog.CATALOG);
    String name = type.catalogName();
    int collation = collationOf(type);
    rows.add(
        names,
        type.oid,
        name,
        type.length,
        type.category,
        0,
        type.arrayOid,
        name + "in",
        RECEIVERS + type.oid,
        schema,
        OWNER_OID,
        "b",
        true,
        ",",
        -1,
        collation);
    rows.add(
        names,
        type.arrayOid,
        "_" + name,
        -1,
        "A",
        type.oid,
        0,
        "array_in",
        RECEIVERS,
        schema,
        OWNER_OID,
        "b",
        true,
        ",",
        -1,
        collation);
  }

  private static void addReceiver(int oid, String name, PgType result, NamedRows rows) {
    rows.add(
        "oid proname pronamespace proowner prokind prorettype",
        oid,
        name,
        SCHEMAS.get(PgCatalog.CATALOG),
        OWNER_OID,
        "f",
        result.oid);
  }

  private static int collationOf(PgType type) {
    return type.category == 'S' ? DEFAULT_COLLATION : 0;
  }

  private static void addTable(String name, PgTable table, NamedRows rows) {
    switch (name) {
      case "pg_class" ->
          rows.add(
              "oid relname relnamespace relowner relkind relnatts relpersistence relreplident reltuples relispopulated relhasindex",
              table.oid(),
              table.name(),
              SCHEMAS.get(table.schema()),
              OWNER_OID,
              table.takesRows() ? "r" : "v",
              table.columns().size(),
              "p",
              table.takesRows() ? "d" : "n",
              -1,
              true,
              !table.key().isEmpty());
      case "pg_attribute" -> addColumns(table, rows);
      case "pg_tables" -> {
        if (table.takesRows()) {
          rows.add(
              "schemaname tablename tableowner hasindexes hasrules hastriggers rowsecurity",
              table.schema(),
              table.name(),
              OWNER,
              !table.key().isEmpty(),
              false,
              false,
              false);
        }
      }
      case "pg_stat_user_tables" -> {
        if (table.takesRows()) {
          rows.add("relid schemaname relname", table.oid(), table.schema(), table.name());
        }
      }
      case "pg_views" -> {
        if (!table.takesRows()) {
          rows.add(
              "schemaname viewname viewowner definition",
              table.schema(),
              table.name(),
              OWNER,
              table.query());
        }
      }
      default -> {}
    }
  }

  static void addColumns(PgTable table, NamedRows rows) {
    for (int i = 0; i < table.columns().size(); i++) {
      addColumn(table, table.columns().column(i), i + 1, rows);
    }
  }

  private static void addColumn(PgTable table, Column column, int number, NamedRows rows) {
    DataType type = column.type();
    rows.add(
        "attrelid attname attnum atttypid attlen atttypmod attndims attnotnull attcollation attstorage"
            + " attstattarget attislocal attidentity attgenerated attcompression",
        table.oid(),
        column.name(),
        number,
        PgType.oidOf(type),
        PgType.lengthOf(type),
        PgType.modifierOf(type),
        PgType.isArray(type) ? 1 : 0,
        table.takesRows() && !column.nullable(),
        collationOf(PgType.of(type)),
        PgType.lengthOf(type) < 0 ? "x" : "p",
        -1,
        true,
        "",
        "",
        "");
  }
}
