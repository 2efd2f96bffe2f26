package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.objects.TableEdit;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * UPSERT, or INSERT with ON CONFLICT.
 *
 * @param onConflict is given the pairs of {@link TableEdit#merge}
 * @param ownParameters those that follow the INSERT's
 */
record Upsert(Insert insert, StoredTable table, TableChange.Choice onConflict, Schema ownParameters)
    implements Statement {
  private static final String EXCLUDED = "excluded";

  /** The reader stands after the rows. */
  static Upsert plan(SqlInsert node, SqlReader reader, CatalogScope scope, Access access) {
    SourceLocation position = SourceLocation.of(node.getTargetTable());
    Listing listing = scope.get(Insert.targetName(node.getTargetTable()), position);
    Insert insert = Insert.plan(node, scope, access);
    if (!(listing.object() instanceof StoredTable table) || table.key().isEmpty()) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "%s needs a key, and the %s has none. %s"
              .formatted(
                  node.isUpsert() ? "UPSERT" : "ON CONFLICT",
                  listing.describe(),
                  listing.object() instanceof StoredStream
                      ? "To leave out rows that repeat, give it WITH (deduplicate_by = '...')."
                      : "Declare a PRIMARY KEY, or use UPDATE."));
    }
    if (node.isUpsert()) {
      return new Upsert(insert, table, taking(table, insert.given()), Schema.of());
    }
    reader.expect("ON", "CONFLICT");
    readKey(reader, table);
    if (reader.accept("DO", "NOTHING")) {
      return new Upsert(insert, table, (pairs, session, values) -> List.of(), Schema.of());
    } else if (!reader.accept("DO", "UPDATE", "SET")) {
      throw reader.expected("DO NOTHING or DO UPDATE SET");
    }
    List<SqlNode> sources = new ArrayList<>();
    List<Integer> columns =
        Assignment.columns(
            table.relation(),
            reader.list(
                () -> {
                  SqlIdentifier name = reader.identifier();
                  reader.expect("=");
                  sources.add(reader.expression().node());
                  return name;
                }));
    SqlNode where = reader.accept("WHERE") ? reader.expression().node() : null;
    Schema schema = table.schema();
    if (where == null
        && IntStream.range(0, columns.size())
            .allMatch(i -> excludedColumn(sources.get(i), schema) == columns.get(i))) {
      return new Upsert(insert, table, taking(table, columns), Schema.of());
    }
    SqlShuttle binder = new Binder(table, insert.parameters().size());
    RowQuery query =
        new RowQuery(
            scope,
            listing,
            new SqlIdentifier(listing.name(), node.getTargetTable().getParserPosition()),
            table.schemaWithIds().plus(schema.columns().stream().map(Upsert::asExcluded).toList()),
            TableChange.items(
                table, columns, sources.stream().map(each -> each.accept(binder)).toList()),
            where == null ? null : where.accept(binder));
    return new Upsert(
        insert,
        table,
        (pairs, session, values) -> query.run(pairs, session, values, table.schemaWithIds()),
        query.parameters());
  }

  private static void readKey(SqlReader reader, StoredTable table) {
    SourceLocation position = reader.position();
    if (reader.isAt("(")
        && !Set.copyOf(Assignment.columns(table.relation(), reader.bracketed(reader::identifier)))
            .equals(Set.copyOf(table.key()))) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "ON CONFLICT takes the primary key, which is (%s)."
              .formatted(SqlText.names(table.schema().select(table.key()).names())));
    }
  }

  /** Sets these columns to those of the row that was left out. */
  private static TableChange.Choice taking(StoredTable table, List<Integer> columns) {
    int width = table.schemaWithIds().size();
    return (pairs, session, values) -> {
      Vector[] changed = Arrays.copyOf(pairs.columns(), width);
      columns.forEach(column -> changed[column] = pairs.column(width + column));
      return List.of(pairs.withColumns(changed));
    };
  }

  private static boolean isExcluded(SqlNode node) {
    return node instanceof SqlIdentifier name
        && name.names.size() == 2
        && name.names.get(0).equalsIgnoreCase(EXCLUDED);
  }

  private static int excludedColumn(SqlNode node, Schema schema) {
    return isExcluded(node) ? KeyTerms.columnOf(node, schema, EXCLUDED) : -1;
  }

  private static Column asExcluded(Column column) {
    return new Column(EXCLUDED + "." + column.name(), column.type());
  }

  /** Names the columns of the row that was left out, and numbers parameters from 0 again. */
  private static final class Binder extends SqlShuttle {
    private final StoredTable table;
    private final int earlierParameters;

    Binder(StoredTable table, int earlierParameters) {
      this.table = table;
      this.earlierParameters = earlierParameters;
    }

    @Override
    public SqlNode visit(SqlIdentifier name) {
      if (!isExcluded(name)) {
        return name;
      }
      Column column =
          RuleSource.column(table.relation(), name.names.get(1), SourceLocation.of(name));
      return new SqlIdentifier(asExcluded(column).name(), name.getParserPosition());
    }

    @Override
    public SqlNode visit(SqlDynamicParam parameter) {
      return new SqlDynamicParam(
          parameter.getIndex() - earlierParameters, parameter.getParserPosition());
    }
  }

  @Override
  public Prepared.Kind kind() {
    return Prepared.Kind.INSERT;
  }

  @Override
  public Schema parameters() {
    return insert.parameters().plus(ownParameters.columns());
  }

  @Override
  public boolean isReusable() {
    return insert.isReusable();
  }

  @Override
  public Result execute(EngineSession session, List<@Nullable Object> values) {
    session.access.require(Role.WRITE, "INSERT");
    List<@Nullable Object> checked = new Bindings(parameters(), values, 0).parameters();
    return table.edit(edit -> run(edit, session, checked));
  }

  @Override
  public Result.Updated executeBatch(EngineSession session, List<Batch> parameterRows) {
    session.access.require(Role.WRITE, "INSERT");
    return table.edit(
        edit -> {
          for (Batch rows : parameterRows) {
            if (insert.takesWholeRows() && ownParameters.size() == 0) {
              merge(edit, rows, session, List.of());
            } else {
              IntStream.range(0, rows.size())
                  .forEach(row -> run(edit, session, Arrays.asList(rows.row(row))));
            }
          }
        });
  }

  private void run(TableEdit edit, EngineSession session, List<@Nullable Object> values) {
    int cut = insert.parameters().size();
    List<@Nullable Object> own = values.subList(cut, values.size());
    insert.walk(
        session,
        values.subList(0, cut),
        batches -> {
          batches.forEach(rows -> merge(edit, rows, session, own));
          return edit;
        });
  }

  private void merge(
      TableEdit edit, Batch rows, EngineSession session, List<@Nullable Object> values) {
    edit.merge(
        Assignment.spread(rows, insert.given(), table.schema()),
        pairs -> onConflict.of(pairs, session, values));
  }
}
