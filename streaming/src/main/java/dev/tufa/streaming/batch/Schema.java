package dev.tufa.streaming.batch;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns of a stream or a result. Names keep their spelling and match in any letter case. */
public record Schema(List<Column> columns) {
  public Schema {
    columns = List.copyOf(columns);
  }

  public static Schema of(Column... columns) {
    return new Schema(List.of(columns));
  }

  public int size() {
    return columns.size();
  }

  public Column column(int index) {
    return columns.get(index);
  }

  public DataType type(int index) {
    return columns.get(index).type();
  }

  public List<DataType> types() {
    return columns.stream().map(Column::type).toList();
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /** The position of the column with this name, or -1. */
  public int indexOf(String name) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  public Schema plus(List<Column> more) {
    return new Schema(Stream.concat(columns.stream(), more.stream()).toList());
  }

  public Schema select(List<Integer> indexes) {
    return new Schema(indexes.stream().map(columns::get).toList());
  }

  /** The position of the first TIMESTAMP or DATE column, or -1. */
  public int firstTimeColumn() {
    return IntStream.range(0, size()).filter(i -> type(i).isTime()).findFirst().orElse(-1);
  }
}
