package dev.tufa.adapter.postgres;

import static dev.tufa.streaming.batch.DataType.BIGINT;
import static dev.tufa.streaming.batch.DataType.BOOLEAN;
import static dev.tufa.streaming.batch.DataType.VARCHAR;

import com.google.common.base.Splitter;
import dev.tufa.adapter.postgres.PgFunction.Call;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's functions that look something up in the catalog. */
final class CatalogFunctions {
  /** They describe comments, defaults, triggers and the like, and give NULL where there is none. */
  private static final String OF_WHAT_TUFA_LACKS =
      "obj_description col_description shobj_description pg_get_expr"
          + " pg_get_triggerdef pg_get_ruledef pg_get_partkeydef pg_get_serial_sequence pg_get_functiondef"
          + " pg_get_function_result pg_get_function_arguments pg_get_function_identity_arguments"
          + " pg_get_statisticsobjdef_columns pg_tablespace_location";

  /** What {@code sys} tells of sizes has no counterpart among these, so they are unknown. */
  private static final String SIZES =
      "pg_relation_size pg_table_size pg_total_relation_size pg_indexes_size pg_database_size";

  private final PgCatalog catalog;
  private final Map<String, PgFunction> functions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  CatalogFunctions(PgCatalog catalog) {
    this.catalog = catalog;
    ValueFunctions.ALL.forEach(function -> functions.put(function.getName(), function));
    add(OF_WHAT_TUFA_LACKS, 1, 3, VARCHAR, call -> null);
    add(SIZES, 1, 2, BIGINT, call -> null);
    add("pg_is_in_recovery", 0, 0, BOOLEAN, call -> false);
    add("pg_relation_is_publishable pg_is_other_temp_schema", 1, 1, BOOLEAN, call -> false);
    add("pg_my_temp_schema", 0, 0, BIGINT, call -> 0);
    // Pools call it, and no client can hold such a lock.
    add("pg_advisory_unlock_all", 0, 0, VARCHAR, call -> "");
    add(
        "pg_type_is_visible pg_function_is_visible pg_collation_is_visible",
        1,
        1,
        BOOLEAN,
        call -> true);
    add(
        "pg_table_is_visible",
        1,
        1,
        BOOLEAN,
        call ->
            table(call, 0)
                .or(() -> key(PrimaryKey::indexOid, call).map(PrimaryKey::table))
                .map(CatalogFunctions::isVisible)
                .orElse(null));
    add("pg_get_viewdef", 1, 2, VARCHAR, call -> table(call, 0).map(PgTable::query).orElse(null));
    add(
        "pg_get_userbyid",
        1,
        1,
        VARCHAR,
        call ->
            call.number(0) == PgCatalog.OWNER_OID
                ? PgCatalog.OWNER
                : "unknown (OID=" + call.number(0) + ")");
    add(
        "pg_get_indexdef",
        1,
        3,
        VARCHAR,
        call ->
            key(PrimaryKey::indexOid, call)
                .map(key -> key.indexText(call.has(1) ? call.number(1) : 0))
                .orElse(null));
    add(
        "pg_get_constraintdef",
        1,
        2,
        VARCHAR,
        call -> key(PrimaryKey::constraintOid, call).map(PrimaryKey::constraintText).orElse(null));
    add(
        "pg_encoding_to_char",
        1,
        1,
        VARCHAR,
        call -> call.number(0) == CatalogRows.UTF8 ? "UTF8" : "");
    add("getdatabaseencoding", 0, 0, VARCHAR, call -> "UTF8");
    add("format_type regtypeout", 1, 2, VARCHAR, CatalogFunctions::formatType);
    add("pg_typeof", 0, 1, VARCHAR, call -> formatType(PgType.oidOf(call.types().get(0)), -1));
    add("pg_has_privilege", 3, 5, BOOLEAN, this::hasPrivilege);
    addIds("regclass", "Table", call -> table(call, 0).map(PgTable::oid).orElse(null));
    addIds("regtype", "Type", call -> typeOid(call.text(0)));
    addIds(
        "regnamespace",
        "Schema",
        call -> PgCatalog.SCHEMAS.get(ValueFunctions.nameParts(call.text(0)).get(0)));
    add(
        "regclassout",
        1,
        1,
        VARCHAR,
        call -> table(call, 0).map(CatalogFunctions::shown).orElse(call.text(0)));
    add(
        "regnamespaceout",
        1,
        1,
        VARCHAR,
        call ->
            PgCatalog.SCHEMAS.entrySet().stream()
                .filter(schema -> schema.getValue() == call.number(0))
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(call.text(0)));
  }

  Map<String, PgFunction> byName() {
    return functions;
  }

  private void add(String names, int required, int most, DataType result, PgFunction.Body body) {
    for (String name : Splitter.on(' ').split(names)) {
      functions.put(name, new PgFunction(name, required, most, result, body));
    }
  }

  /** The cast to a type such as regclass, and its form that gives NULL for an unknown name. */
  private void addIds(String type, String noun, PgFunction.Body lookup) {
    add("to_" + type, 1, 1, BIGINT, lookup);
    add(
        type,
        1,
        1,
        BIGINT,
        call ->
            isOid(call, 0)
                ? call.value(0)
                : Optional.ofNullable(lookup.apply(call))
                    .orElseThrow(
                        () ->
                            new TufaException(
                                ErrorCode.UNKNOWN_OBJECT,
                                noun + " '" + call.text(0) + "' not found.")));
  }

  private static boolean isOid(Call call, int index) {
    return call.text(index).matches("\\d{1,10}");
  }

  private Optional<PgTable> table(Call call, int index) {
    return Optional.ofNullable(
        isOid(call, index)
            ? catalog.withOid(call.number(index))
            : catalog.named(ValueFunctions.nameParts(call.text(index))));
  }

  private Optional<PrimaryKey> key(ToLongFunction<PrimaryKey> oid, Call call) {
    return catalog.keys().filter(key -> oid.applyAsLong(key) == call.number(0)).findAny();
  }

  private static boolean isVisible(PgTable table) {
    return table.schema().equals("public") || table.schema().equals(PgCatalog.CATALOG);
  }

  private static String shown(PgTable table) {
    return (isVisible(table) ? "" : table.schema() + ".") + ValueFunctions.quoted(table.name());
  }

  private static @Nullable Integer typeOid(String written) {
    String name = written.replaceAll("^pg_catalog\\.|\"", "");
    boolean isArray = name.startsWith("_") || name.endsWith("[]");
    return PgType.named(name.replaceAll("^_|\\[]$", ""))
        .map(type -> isArray ? type.arrayOid : type.oid)
        .orElse(null);
  }

  private static String formatType(Call call) {
    return formatType(call.number(0), call.has(1) ? (int) call.number(1) : -1);
  }

  private static String formatType(long oid, int modifier) {
    return PgType.withOid(oid)
        .map(type -> type.format(modifier) + (oid == type.arrayOid ? "[]" : ""))
        .orElse(oid == 0 ? "-" : "???");
  }

  /** Takes whether the user may write, and then the arguments of such as has_table_privilege. */
  private @Nullable Boolean hasPrivilege(Call call) {
    int last = call.values().size() - 1;
    if (!call.has(last) || !call.has(last - 1)) {
      return null;
    }
    String wanted = call.text(last).toLowerCase(Locale.ROOT);
    String kind = table(call, last - 1).map(PgTable::kind).orElse("TABLE");
    String writes =
        kind.equals("TABLE")
            ? "create|insert|update|delete"
            : kind.equals("STREAM") ? "insert" : "(?!)";
    return Splitter.on(',')
        .trimResults()
        .splitToStream(wanted)
        .anyMatch(
            each ->
                each.matches("select|usage|connect|execute")
                    || (call.number(0) != 0 && each.matches(writes)));
  }
}
