package dev.tufa.proactive.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.io.ByteStreams;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.proactive.network.Graph;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tables that a statement names. Their rows are kept with the object, so that it replays
 * alike after a restart whatever has become of the tables.
 */
final class CopiedTables {
  private static final int MAX_ROWS = 1_000_000;

  private final Creation creation;
  private final DataType nodeType;

  CopiedTables(Creation creation, DataType nodeType) {
    this.creation = creation;
    // A cast to a declared length would cut names short.
    this.nodeType = nodeType.kind() == DataType.Kind.VARCHAR ? DataType.VARCHAR : nodeType;
  }

  /** Reads a table's name, and returns its links. */
  Graph graph() {
    return new Graph(
        read("GRAPH", new Column("from_node", nodeType), new Column("to_node", nodeType)).stream()
            .map(row -> new Graph.Link(row.get(0), row.get(1)))
            .toList());
  }

  /** Reads a number or a table's name, and returns the capacities of the graph's nodes. */
  Map<Object, Double> capacities(Graph graph) {
    SourceLocation position = creation.reader().position();
    Map<Object, Double> capacities = new HashMap<>();
    if (creation.reader().isAtNumber()) {
      double capacity = checked(creation.reader().number().doubleValue(), "CAPACITY", position);
      graph.nodes().forEach(node -> capacities.put(node, capacity));
      return capacities;
    }
    for (List<?> row :
        read("CAPACITY", new Column("node", nodeType), new Column("capacity", DataType.DOUBLE))) {
      String subject = "The capacity of node " + Values.format(nodeType, row.get(0));
      Double earlier = capacities.put(row.get(0), checked((Double) row.get(1), subject, position));
      if (earlier != null && !earlier.equals(row.get(1))) {
        throw position.error(
            ErrorCode.INVALID_VALUE, subject + " is given twice. Keep one of them.");
      }
    }
    capacities.keySet().retainAll(graph.nodes());
    return capacities;
  }

  private static double checked(double capacity, String subject, SourceLocation position) {
    if (capacity >= 1e-30 && capacity <= 1e30) {
      return capacity;
    }
    throw position.error(
        ErrorCode.INVALID_VALUE,
        subject + " is " + capacity + ". It must be positive, from 1e-30 to 1e30.");
  }

  private List<List<?>> read(String clause, Column... columns) {
    SourceLocation position = creation.reader().position();
    String table = creation.reader().objectName();
    DataType type = DataType.arrayOf(DataType.rowOf(List.of(columns)));
    String saved =
        creation
            .properties()
            .computeIfAbsent(
                clause,
                key -> {
                  List<List<@Nullable Object>> rows =
                      query(clause, table, List.of(columns), position);
                  return Base64.getEncoder()
                      .encodeToString(ValueCodec.toBytes(out -> ValueCodec.write(out, type, rows)));
                });
    try {
      Object rows =
          ValueCodec.read(ByteStreams.newDataInput(Base64.getDecoder().decode(saved)), type);
      return ((List<?>) requireNonNull(rows)).stream().<List<?>>map(row -> (List<?>) row).toList();
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA, "The saved copy of " + table + " is damaged.", e);
    }
  }

  private List<List<@Nullable Object>> query(
      String clause, String table, List<Column> columns, SourceLocation position) {
    Schema found = creation.scope().relation(table, position).schema();
    String names = columns.stream().map(Column::name).collect(joining(" and "));
    if (columns.stream().anyMatch(column -> found.indexOf(column.name()) < 0)) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "%s needs the columns %s, but %s has %s. Rename them in a view."
              .formatted(clause, names, table, String.join(", ", found.names())));
    }
    String casts =
        columns.stream()
            .map(c -> "CAST(" + c.name() + " AS " + c.type() + ")")
            .collect(joining(", "));
    List<@Nullable Object[]> rows;
    try {
      rows =
          creation
              .catalog()
              .query(
                  creation.scope(),
                  "SELECT %s FROM %s LIMIT %s".formatted(casts, SqlText.name(table), MAX_ROWS + 1));
    } catch (TufaException e) {
      throw position.error(
          e.code(),
          "The nodes in %s must fit the key's type, %s. %s"
              .formatted(table, nodeType, SqlErrors.withoutLocation(e)));
    }
    if (rows.size() > MAX_ROWS) {
      throw position.error(
          ErrorCode.LIMIT_EXCEEDED,
          clause + " takes at most " + MAX_ROWS + " rows. Split the network.");
    }
    List<List<@Nullable Object>> lists = rows.stream().map(Arrays::asList).toList();
    if (lists.stream().anyMatch(row -> row.contains(null))) {
      throw position.error(
          ErrorCode.INVALID_VALUE, table + " has a NULL among " + names + ". Remove that row.");
    }
    return lists;
  }
}
