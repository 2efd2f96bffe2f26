package dev.tufa.adapter.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ForwardingSet;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Column;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one moment as {@code pg_catalog} and {@code information_schema} show them. An
 * object's id follows from its name, so it outlasts a restart. Nothing is made until it is read.
 */
public final class PgCatalog {
  public static final String CATALOG = "pg_catalog";
  public static final String INFORMATION = "information_schema";
  public static final PgCatalog EMPTY = new PgCatalog(List::of);

  static final String OWNER = "tufa";
  static final long OWNER_OID = 10;
  static final Map<String, Long> SCHEMAS =
      ImmutableMap.of(CATALOG, 11L, "public", 2200L, "sys", 2201L, INFORMATION, 13_000L);

  private static final int FIRST_USERS_OID = 16_384;
  private static final Supplier<Map<String, Map<String, PgTable>>> BUILT_IN =
      Suppliers.memoize(
          () ->
              PgTable.BUILT_IN.get().stream()
                  .collect(
                      Collectors.groupingBy(
                          PgTable::schema, Collectors.toMap(PgTable::name, table -> table))));
  private static final Supplier<Set<String>> ARRAY_COLUMNS =
      Suppliers.memoize(
          () ->
              PgTable.BUILT_IN.get().stream()
                  .flatMap(table -> table.columns().columns().stream())
                  .filter(column -> PgType.isArray(column.type()))
                  .map(Column::name)
                  .collect(Collectors.toSet()));

  private final Supplier<Map<Long, PgTable>> byOid;
  private final Supplier<Map<String, PgTable>> byName = Suppliers.memoize(this::indexByName);
  private final Supplier<Map<String, PgFunction>> functions =
      Suppliers.memoize(() -> new CatalogFunctions(this).byName());

  public PgCatalog(Supplier<List<PgTable>> objects) {
    byOid = Suppliers.memoize(() -> number(objects.get()));
  }

  private static Map<Long, PgTable> number(List<PgTable> objects) {
    Map<Long, PgTable> tables = new LinkedHashMap<>();
    PgTable.BUILT_IN.get().forEach(table -> tables.put(table.oid(), table));
    for (PgTable object : objects) {
      int hash =
          Hashing.murmur3_32_fixed()
              .hashString(object.schema() + "." + object.name(), UTF_8)
              .asInt();
      long oid = FIRST_USERS_OID + (long) (hash >>> 3) * PrimaryKey.IDS_PER_TABLE;
      while (tables.containsKey(oid)) {
        oid += PrimaryKey.IDS_PER_TABLE;
      }
      tables.put(oid, object.withOid(oid));
    }
    return tables;
  }

  private Map<String, PgTable> indexByName() {
    Map<String, PgTable> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    tables().forEach(table -> tables.put(table.schema() + "." + table.name(), table));
    return tables;
  }

  Collection<PgTable> tables() {
    return byOid.get().values();
  }

  @Nullable PgTable withOid(long oid) {
    return byOid.get().get(oid);
  }

  Stream<PrimaryKey> keys() {
    return tables().stream().filter(table -> !table.key().isEmpty()).map(PrimaryKey::new);
  }

  /** The names of the catalog's columns that hold arrays. */
  public static Set<String> arrayColumns() {
    return ARRAY_COLUMNS.get();
  }

  public static boolean hasColumn(String name) {
    return PgTable.BUILT_IN.get().stream().anyMatch(table -> table.columns().indexOf(name) >= 0);
  }

  /** By a name with or without its schema. */
  @Nullable PgTable named(List<String> parts) {
    return parts.size() > 1
        ? byName.get().get(String.join(".", parts))
        : byName
            .get()
            .getOrDefault("public." + parts.get(0), byName.get().get(CATALOG + "." + parts.get(0)));
  }

  /** The names of the tables of {@link #CATALOG} or {@link #INFORMATION}. */
  public static Set<String> names(String schema) {
    return new ForwardingSet<>() {
      @Override
      protected Set<String> delegate() {
        return BUILT_IN.get().getOrDefault(schema, Map.of()).keySet();
      }
    };
  }

  public Relation relation(String schema, String name) {
    PgTable table = requireNonNull(BUILT_IN.get().getOrDefault(schema, Map.of()).get(name));
    return new RowsRelation(
        name,
        table.columns(),
        () -> {
          NamedRows rows = new NamedRows(table.columns());
          if (schema.equals(CATALOG)) {
            CatalogRows.add(name, this, rows);
          } else {
            InformationRows.add(name, this, rows);
          }
          keys().forEach(key -> key.addTo(name, rows));
          return Feed.of(rows.build());
        });
  }

  /** Adds PostgreSQL's functions to a table of others, whose names come first. */
  public SqlOperatorTable functionsAfter(SqlOperatorTable others) {
    return new SqlOperatorTable() {
      @Override
      public void lookupOperatorOverloads(
          SqlIdentifier name,
          @Nullable SqlFunctionCategory category,
          SqlSyntax syntax,
          List<SqlOperator> found,
          SqlNameMatcher matcher) {
        others.lookupOperatorOverloads(name, category, syntax, found, matcher);
        if (found.isEmpty()
            && category != null
            && syntax == SqlSyntax.FUNCTION
            && name.isSimple()) {
          Optional.ofNullable(functions.get().get(name.getSimple())).ifPresent(found::add);
        }
      }

      @Override
      public List<SqlOperator> getOperatorList() {
        return others.getOperatorList();
      }
    };
  }
}
