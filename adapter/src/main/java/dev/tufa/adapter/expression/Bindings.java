package dev.tufa.adapter.expression;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.rel.type.TimeFrames;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** What one run of a statement supplies to its expressions: parameters and the time it began. */
public final class Bindings implements DataContext {
  /** For rules, whose expressions may use neither. */
  public static final Bindings NONE = new Bindings(Schema.of(), List.of(), 0);

  private static final TimeZone UTC = TimeZone.getTimeZone(ZoneOffset.UTC);

  private final Schema types;
  private final List<@Nullable Object> parameters;
  private final long nowMillis;
  private final Runnable cancellation;

  public Bindings(Schema types, List<@Nullable Object> parameters, long nowMillis) {
    this(types, parameters, nowMillis, () -> {});
  }

  private Bindings(
      Schema types, List<@Nullable Object> parameters, long nowMillis, Runnable cancellation) {
    if (parameters.size() != types.size()) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The statement has %d parameters, but %d values were given."
              .formatted(types.size(), parameters.size()));
    }
    this.types = types;
    this.parameters = parameters;
    this.nowMillis = nowMillis;
    this.cancellation = cancellation;
  }

  /** For a run that {@code cancellation} ends by throwing. */
  public Bindings cancelledBy(Runnable cancellation) {
    return new Bindings(types, parameters, nowMillis, cancellation);
  }

  void checkCancelled() {
    cancellation.run();
  }

  public List<@Nullable Object> parameters() {
    return parameters;
  }

  /** A parameter's stored value. */
  public @Nullable Object parameter(int index) {
    return parameters.get(index);
  }

  @Override
  public @Nullable Object get(String name) {
    if (name.startsWith("?")) {
      int index = Integer.parseInt(name.substring(1));
      return SqlTypes.toRuntime(types.type(index), parameters.get(index));
    }
    return switch (name) {
      case "utcTimestamp", "currentTimestamp", "localTimestamp", "sysTimestamp" -> nowMillis;
      case "timeZone" -> UTC;
      case "locale" -> Locale.ROOT;
      case "timeFrameSet" -> TimeFrames.CORE;
      case "user", "systemUser" -> "tufa";
      default -> null;
    };
  }

  @Override
  public @Nullable SchemaPlus getRootSchema() {
    return null;
  }

  @Override
  public JavaTypeFactory getTypeFactory() {
    return SqlTypes.newFactory();
  }

  @Override
  public QueryProvider getQueryProvider() {
    return Linq4j.DEFAULT_PROVIDER;
  }
}
