package dev.tufa.adapter.function;

import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Binding;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Gathering;
import dev.tufa.streaming.function.Over;
import dev.tufa.udf.score.Drivers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code DRIVERS} is rewritten to. It takes each combination's count of flagged rows, its
 * count of rows and its values, and gives an array of the drivers' values and {@link #MEASURES}.
 */
public enum DriversAggregate implements Gathering.Finisher {
  INSTANCE;

  public static final String NAME = "_drivers";
  public static final int MOST_COLUMNS = 32;
  public static final List<Column> MEASURES =
      List.of(
          new Column("support", DataType.DOUBLE),
          new Column("risk_ratio", DataType.DOUBLE),
          new Column("flagged_rows", DataType.BIGINT),
          new Column("total_rows", DataType.BIGINT));

  private static final int COUNTS = 2;

  @Override
  public Object of(List<@Nullable Object[]> rows) {
    List<Drivers.Group> cells = rows.stream().map(DriversAggregate::cell).toList();
    Drivers drivers =
        new Drivers(cells, rows.isEmpty() ? 0 : rows.get(0).length - COUNTS, Values::compare);
    List<Object> found = new ArrayList<>();
    for (Drivers.Group driver : drivers.find()) {
      List<@Nullable Object> row = new ArrayList<>(Arrays.asList(driver.values));
      Collections.addAll(
          row, drivers.support(driver), drivers.riskRatio(driver), driver.flagged, driver.rows);
      found.add(row);
    }
    return found;
  }

  private static Drivers.Group cell(@Nullable Object[] row) {
    return new Drivers.Group(
        Arrays.copyOfRange(row, COUNTS, row.length),
        row[0] instanceof Long flagged ? flagged : 0,
        row[1] instanceof Long rows ? rows : 0);
  }

  record Definition() implements FunctionDefinition {
    @Override
    public String name() {
      return NAME;
    }

    @Override
    public int minArguments() {
      return COUNTS + 1;
    }

    @Override
    public int maxArguments() {
      return COUNTS + MOST_COLUMNS;
    }

    @Override
    public boolean isSequential() {
      return false;
    }

    @Override
    public DataType resultType(List<Argument> arguments) {
      List<Column> fields = new ArrayList<>();
      for (int i = COUNTS; i < arguments.size(); i++) {
        fields.add(new Column("value" + i, arguments.get(i).type()));
      }
      fields.addAll(MEASURES);
      return DataType.arrayOf(DataType.rowOf(fields));
    }

    @Override
    public Binding<?> bind(List<Argument> arguments, Over over) {
      return new Gathering(arguments, INSTANCE).binding();
    }
  }
}
