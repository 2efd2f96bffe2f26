package dev.tufa.streaming.batch;

import java.util.List;

/** The changes of a column's type that lose no value. */
public final class Widening {
  private static final List<DataType.Kind> INTEGERS =
      List.of(
          DataType.Kind.TINYINT,
          DataType.Kind.SMALLINT,
          DataType.Kind.INTEGER,
          DataType.Kind.BIGINT);
  private static final List<Integer> DIGITS = List.of(3, 5, 10, 19);

  private Widening() {}

  /** Whether every value of one type is exactly a value of the other. */
  public static boolean losesNothing(DataType from, DataType to) {
    int rank = INTEGERS.indexOf(from.kind());
    boolean isSameKind = from.kind() == to.kind();
    return from.equals(to)
        || switch (to.kind()) {
          case SMALLINT, INTEGER, BIGINT -> rank >= 0 && rank <= INTEGERS.indexOf(to.kind());
          case DOUBLE ->
              from.kind() == DataType.Kind.REAL
                  || (rank >= 0 && from.kind() != DataType.Kind.BIGINT);
          case DECIMAL ->
              (isSameKind || rank >= 0)
                  && to.scale() >= from.scale()
                  && to.precision() - to.scale()
                      >= (isSameKind ? from.precision() - from.scale() : DIGITS.get(rank));
          case VARCHAR, VARBINARY ->
              isSameKind
                  && (to.precision() < 0
                      || (from.precision() >= 0 && to.precision() > from.precision()));
          case TIMESTAMP ->
              from.kind() == DataType.Kind.DATE
                  || (isSameKind && to.precision() > from.precision());
          default -> false;
        };
  }

  /** Whether a value is stored alike under a type and a wider one. */
  public static boolean keepsStoredForm(DataType from, DataType to) {
    return from.storage() == to.storage()
        && from.scale() == to.scale()
        && (from.kind() == DataType.Kind.DATE) == (to.kind() == DataType.Kind.DATE);
  }

  /** The first rows of a vector under a wider type. It may be the vector itself. */
  public static Vector apply(Vector values, int rows, DataType from, DataType to) {
    if (keepsStoredForm(from, to)) {
      return values;
    }
    Vector wider = Vector.of(to, rows);
    for (int row = 0; row < rows; row++) {
      wider.set(row, Values.store(to, Values.toJava(from, values.get(row))));
    }
    return wider;
  }
}
