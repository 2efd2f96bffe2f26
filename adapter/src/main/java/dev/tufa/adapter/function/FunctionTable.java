package dev.tufa.adapter.function;

import com.google.common.base.Suppliers;
import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.expression.Fill;
import dev.tufa.adapter.expression.FormatText;
import dev.tufa.adapter.expression.RegexCalls;
import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import dev.tufa.udf.ChangePointWindowUDF;
import dev.tufa.udf.OutlierWindowUDF;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.schema.impl.AggregateFunctionImpl;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlTableFunction;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.fun.SqlLibraryOperatorTableFactory;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.jspecify.annotations.Nullable;

/** Every function of our SQL. A name means the user's function, else ours, else Calcite's. */
public final class FunctionTable implements SqlOperatorTable {
  /** Calcite's definitions of these suit us, and its rewrites depend on them. We still run them. */
  private static final Set<String> STANDARD =
      Set.of(
          "count",
          "min",
          "max",
          "first_value",
          "last_value",
          "lag",
          "row_number",
          "rank",
          "dense_rank",
          "any_value",
          "single_value",
          "arg_min",
          "arg_max",
          "bit_and",
          "bit_or",
          "bit_xor",
          "array_agg",
          "array_concat_agg",
          "collect",
          "fusion",
          "intersection",
          "string_agg",
          "listagg",
          "mode");

  private static final Pattern STATISTICS = Pattern.compile("avg|(stddev|var|covar|regr_s).*");

  /** The kinds of the functions that the analysis replaces before any is looked up. */
  private static final Map<String, String> REWRITTEN =
      Map.of(
          "generate_series",
          "table",
          "drivers",
          "table",
          "read_csv",
          "table",
          "read_json",
          "table",
          "read_parquet",
          "table",
          "now",
          "scalar",
          "date_trunc",
          "scalar",
          "to_utc",
          "scalar",
          "trunc",
          "scalar");

  /** Functions of other dialects that BI tools write. Loading them takes a while. */
  private static final Supplier<SqlOperatorTable> BORROWED =
      Suppliers.memoize(
          () ->
              SqlOperatorTables.chain(
                  SqlLibraryOperatorTableFactory.INSTANCE.getOperatorTable(SqlLibrary.POSTGRESQL),
                  SqlOperatorTables.of(
                      SqlLibraryOperators.IF,
                      SqlLibraryOperators.IFNULL,
                      SqlLibraryOperators.REVERSE,
                      SqlLibraryOperators.NVL,
                      SqlLibraryOperators.IS_NAN,
                      SqlLibraryOperators.IS_INF,
                      SqlLibraryOperators.LOG2,
                      SqlLibraryOperators.UNIX_MILLIS,
                      SqlLibraryOperators.UNIX_SECONDS,
                      SqlLibraryOperators.TIMESTAMP_MILLIS,
                      SqlLibraryOperators.TIMESTAMP_SECONDS)));

  private final Map<String, SqlOperator> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> users = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  public FunctionTable() {
    addForGroups("earliest", "first_value");
    addForGroups("latest", "last_value");
    Functions.all().stream()
        .filter(function -> !STANDARD.contains(function.name()))
        .forEach(function -> add(new CatalogFunction(function.name(), function)));
    add(new CatalogFunction(DriversAggregate.NAME, new DriversAggregate.Definition()));
    List.of(
            WindowTableFunction.HOP,
            WindowTableFunction.TUMBLE,
            SilencesFunction.INSTANCE,
            SessionFunction.INSTANCE,
            RuleFunctions.NAN_TO_NULL,
            RuleFunctions.NONZERO,
            RegexCalls.EXTRACT,
            LeadingCauses.INSTANCE,
            SegmentNumber.INSTANCE,
            Bucket.PLAIN,
            Bucket.DATE_BIN,
            Bucket.GAPFILL,
            Fill.LOCF,
            Fill.INTERPOLATE,
            FormatText.INSTANCE,
            StepNumber.INSTANCE)
        .forEach(this::add);
  }

  /** first_value or last_value for GROUP BY, where Calcite's own are not allowed. */
  private void addForGroups(String name, String function) {
    add(new CatalogFunction(name, Functions.find(function).orElseThrow()));
  }

  private void add(SqlOperator operator) {
    own.put(operator.getName(), operator);
  }

  /** Offers a user's class under a name. Call it before the first query. */
  public void register(String name, Class<?> type, String method) {
    users.add(name);
    add(
        UserAggregate.isOne(type)
            ? new CatalogFunction(name, userAggregate(name, type))
            : new UserScalar(name, UserMethod.find(type, method)));
  }

  private static FunctionDefinition userAggregate(String name, Class<?> type) {
    if (type == OutlierWindowUDF.class || type == ChangePointWindowUDF.class) {
      return Functions.find(
              type == OutlierWindowUDF.class ? "outlier_window" : "changepoint_window")
          .orElseThrow();
    }
    return new UserAggregate(name, type);
  }

  /** The engine's implementation of an aggregate or window function, if it has one. */
  public static Optional<FunctionDefinition> definitionOf(SqlOperator operator) {
    if (!(operator instanceof SqlUserDefinedAggFunction custom)) {
      return Functions.find(
          switch (operator.getKind()) {
            case SUM0 -> "sum";
            case REGR_COUNT -> "count";
            case MIN, MAX -> operator.getKind().name();
            default -> operator.getName();
          });
    }
    if (custom.function instanceof AggregateFunctionImpl ofStockModel) {
      return Optional.of(userAggregate(operator.getName(), ofStockModel.declaringClass));
    }
    return custom.function instanceof BoxedAggregate.Implementation ours
        ? Optional.of(ours.function())
        : Optional.empty();
  }

  /**
   * Whether a schema of stock Calcite should offer this function. Of those that Calcite has too, it
   * offers the statistics, which Calcite computes from sums of squares in the argument's own type.
   */
  public static boolean isForStockCalcite(String name) {
    return !isCalcites(name) || STATISTICS.matcher(name).matches();
  }

  /** Whether stock Calcite has a function of this name. */
  static boolean isCalcites(String name) {
    return SqlStdOperatorTable.instance().getOperatorList().stream()
        .anyMatch(operator -> operator.isName(name, false));
  }

  /** The aggregate or window function of this name, whoever implements it. */
  public Optional<SqlOperator> aggregate(String name) {
    List<SqlOperator> found = new ArrayList<>();
    lookupOperatorOverloads(
        new SqlIdentifier(name, SqlParserPos.ZERO),
        null,
        SqlSyntax.FUNCTION,
        found,
        SqlNameMatchers.withCaseSensitive(false));
    return found.stream().filter(SqlOperator::isAggregator).findFirst();
  }

  /** Whether the user has registered this name, which then means nothing else. */
  public boolean isUsers(String name) {
    return users.contains(name);
  }

  /** Every function that can be called by name, with its kind, in order of name. */
  public Map<String, String> kinds() {
    Map<String, String> kinds = new TreeMap<>();
    Stream.concat(getOperatorList().stream(), BORROWED.get().getOperatorList().stream())
        .filter(
            operator ->
                operator instanceof SqlFunction && operator.getName().matches("[A-Za-z]\\w*"))
        .forEach(
            operator ->
                kinds.putIfAbsent(operator.getName().toLowerCase(Locale.ROOT), kindOf(operator)));
    REWRITTEN.forEach(kinds::putIfAbsent);
    return kinds;
  }

  private static String kindOf(SqlOperator operator) {
    if (operator instanceof SqlTableFunction) {
      return "table";
    }
    boolean needsOver =
        definitionOf(operator)
            .map(function -> function.isSequential() && !(function instanceof UserAggregate))
            .orElse(operator.requiresOver());
    return !operator.isAggregator() ? "scalar" : needsOver ? "window" : "aggregate";
  }

  /** The names of Tufa's and the user's functions, in lower case. */
  public List<String> names() {
    return Stream.concat(
            own.keySet().stream().map(name -> name.toLowerCase(Locale.ROOT)), STANDARD.stream())
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    SqlOperator ours =
        name.isSimple() && syntax == SqlSyntax.FUNCTION ? own.get(name.getSimple()) : null;
    if (ours != null) {
      found.add(ours);
      return;
    }
    // No table finds it by its own syntax.
    if (name.toString().equals("TRY_CAST")) {
      found.add(SqlLibraryOperators.TRY_CAST);
    }
    int before = found.size();
    SqlStdOperatorTable.instance().lookupOperatorOverloads(name, category, syntax, found, matcher);
    // Calcite also asks about every column name, in case it is a function without brackets.
    if (found.size() == before
        && (syntax == SqlSyntax.FUNCTION ? category != null : syntax == SqlSyntax.SPECIAL)) {
      BORROWED.get().lookupOperatorOverloads(name, category, syntax, found, matcher);
    }
  }

  @Override
  public List<SqlOperator> getOperatorList() {
    return Stream.concat(
            own.values().stream(), SqlStdOperatorTable.instance().getOperatorList().stream())
        .toList();
  }
}
