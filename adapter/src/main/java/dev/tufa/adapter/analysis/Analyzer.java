package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.postgres.PgCatalog;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.schema.Table;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.jspecify.annotations.Nullable;

/** Validates one query and converts it to relational algebra. */
public final class Analyzer {
  private static final int MAX_NAMES_IN_HINT = 12;

  private static final CalciteConnectionConfig CONNECTION =
      CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false");
  private static final List<List<String>> SEARCH_PATH =
      List.of(List.of(Scope.PUBLIC), List.of(), List.of(PgCatalog.CATALOG));

  private final Scope scope;
  private final FileAccess files;
  private final RelOptCluster cluster;
  private final Map<String, Relation> used = new LinkedHashMap<>();
  private AtomicInteger selects = new AtomicInteger();
  private @Nullable BiFunction<Relation, RelNode, RelNode> decoration;

  /** A rule takes rows as they arrive, whatever order a subquery of its view has for history. */
  private boolean inRule;

  public Analyzer(Scope scope, FileAccess files) {
    this(scope, files, Clusters.create());
  }

  public Analyzer(Scope scope, FileAccess files, RelOptCluster cluster) {
    this.scope = scope;
    this.files = files;
    this.cluster = cluster;
  }

  /** For a rule: has {@code wrapper} applied wherever the query itself names a relation. */
  public Analyzer decorating(BiFunction<Relation, RelNode, RelNode> wrapper) {
    decoration = wrapper;
    inRule = true;
    return this;
  }

  /** For a view's query, or generated SQL. */
  public Analysis analyze(String sql) {
    SqlReader reader = SqlReader.ofAccepted(sql);
    SqlNode query = reader.query().node();
    reader.end();
    return analyze(query);
  }

  /** The parse tree is used up. */
  public Analysis analyze(SqlNode query) {
    try {
      Rewriter rewriter = new Rewriter(scope, files);
      SqlNode rewritten = rewriter.rewrite(query);
      CalciteCatalogReader reader =
          new CalciteCatalogReader(
              rootSchema(rewriter),
              SqlNameMatchers.withCaseSensitive(false),
              SEARCH_PATH,
              cluster.getTypeFactory(),
              CONNECTION) {};
      Validator validator =
          new Validator(scope.postgres().functionsAfter(scope.functions()), reader);
      SqlNode validated = validator.validate(rewritten);
      InLists.mark(validated);
      RelRoot root =
          new Converter(validator, reader, cluster, selects, decoration != null, !inRule)
              .convertQuery(validated, false, true);
      RelNode rel = root.project();
      List<Column> columns = new ArrayList<>();
      for (Column column : SqlTypes.schemaOf(rel.getRowType()).columns()) {
        columns.add(
            new Column(
                root.fields.rightList().get(columns.size()), column.type(), column.nullable()));
      }
      return new Analysis(
          rel,
          new Schema(columns),
          SqlTypes.schemaOf(validator.getParameterRowType(validated)),
          rewriter.saysStream,
          Set.copyOf(used.keySet()),
          !rewriter.files.isEmpty());
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      throw withRemedy(SqlErrors.translate(e));
    }
  }

  private CalciteSchema rootSchema(Rewriter rewriter) {
    CalciteSchema root = CalciteSchema.createRootSchema(false, false);
    SqlTypes.OTHER_SPELLINGS.forEach(
        (name, type) -> root.add(name, types -> SqlTypes.toCalcite(types, type, true)));
    add(
        root,
        Scope.PUBLIC,
        scope.names(),
        name -> used.computeIfAbsent(name, scope::relation),
        rewriter.mentionsOffset);
    Map<String, Relation> system = scope.systemTables();
    add(root, Scope.SYSTEM, system.keySet(), name -> requireNonNull(system.get(name)), false);
    for (String schema : List.of(PgCatalog.CATALOG, PgCatalog.INFORMATION)) {
      add(
          root,
          schema,
          PgCatalog.names(schema),
          name -> scope.postgres().relation(schema, name),
          false);
    }
    add(
        root,
        Rewriter.FILES,
        rewriter.files.keySet(),
        name -> requireNonNull(rewriter.files.get(name)),
        false);
    return root;
  }

  private void add(
      CalciteSchema root,
      String schema,
      Set<String> names,
      Function<String, Relation> lookup,
      boolean showsOffset) {
    Map<String, Table> tables =
        Maps.asMap(
            names,
            name ->
                new RelationTable(() -> lookup.apply(name), showsOffset) {
                  @Override
                  public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
                    return convert(table, relation());
                  }
                });
    root.add(schema, new TableMapSchema(tables));
  }

  /** A scan of a table, or the query of a view. */
  public RelNode convert(RelOptTable table, Relation relation) {
    RelNode rel =
        relation instanceof ViewRelation view
            ? RelOptUtil.createCastRel(expand(view), table.getRowType(), true)
            : LogicalTableScan.create(cluster, table, List.of());
    return decoration == null ? rel : decoration.apply(relation, rel);
  }

  private RelNode expand(ViewRelation view) {
    Analyzer inner = new Analyzer(scope, files, cluster);
    inner.selects = selects;
    inner.inRule = inRule;
    return inner.analyze(view.sql()).rel();
  }

  private TufaException withRemedy(TufaException error) {
    String message = error.getMessage();
    String remedy = "";
    if (message.matches(".*(Column '.*' not found|Unknown identifier).*")) {
      remedy = used.values().stream().map(relation -> " " + columnsOf(relation)).collect(joining());
    } else if (error.code() == ErrorCode.UNKNOWN_OBJECT && message.contains("not found")) {
      remedy =
          message.contains("within 'sys'")
              ? " There are: " + some(scope.systemTables().keySet())
              : knownNames(scope.names());
    } else if (message.contains("No match found for function")) {
      remedy = " Check the function's name and its arguments.";
    } else if (message.contains("Illegal use of dynamic parameter")) {
      remedy = " Give it a type, as in CAST(? AS VARCHAR).";
    } else if (message.contains("is not being grouped")) {
      remedy = " Add it to GROUP BY, or put it in an aggregate.";
    } else if (message.contains("ggregate expression is illegal in WHERE")) {
      remedy = message.contains("Windowed") ? " Use QUALIFY." : " Use HAVING.";
    }
    return remedy.isEmpty() ? error : new TufaException(error.code(), message + remedy, error);
  }

  /** What to add to the message that a name is unknown. */
  public static String knownNames(Collection<String> names) {
    return names.isEmpty() ? " Create it first, with CREATE STREAM." : " There are: " + some(names);
  }

  public static DataType typeOf(SqlDataTypeSpec written) {
    CalciteCatalogReader reader =
        new CalciteCatalogReader(
            CalciteSchema.createRootSchema(false, false),
            List.of(),
            SqlTypes.newFactory(),
            CONNECTION);
    return SqlTypes.of(
        OtherDialects.translate(written).deriveType(new Validator(SqlOperatorTables.of(), reader)));
  }

  /** A sentence that lists a relation's columns. */
  public static String columnsOf(Relation relation) {
    return "The columns of " + relation.name() + " are: " + some(relation.schema().names());
  }

  private static String some(Collection<String> names) {
    return names.stream().limit(MAX_NAMES_IN_HINT).map(SqlText::name).collect(joining(", "))
        + (names.size() > MAX_NAMES_IN_HINT ? " and more." : ".");
  }
}
