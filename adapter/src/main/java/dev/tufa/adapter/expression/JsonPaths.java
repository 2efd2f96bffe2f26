package dev.tufa.adapter.expression;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.jayway.jsonpath.InvalidPathException;
import com.jayway.jsonpath.PathNotFoundException;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.runtime.JsonFunctions;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.type.OperandTypes;
import org.jspecify.annotations.Nullable;

/** Reads parts of JSON text, and keeps every digit of its numbers. */
public final class JsonPaths {
  /** {@code doc -> key}: the part as JSON. */
  public static final SqlFunction PART = new Arrow("->", false);

  /** {@code doc ->> key}: the same, but a string has no quotes and JSON's null is NULL. */
  public static final SqlFunction TEXT = new Arrow("->>", true);

  /**
   * JSON_VALUE. Its operands are the document, the path, a behaviour and a default for ON EMPTY,
   * the same for ON ERROR, and a NULL of the result's type. A behaviour is its keyword, or empty.
   */
  public static final SqlFunction VALUE = new Value();

  private static final Pattern MODE = Pattern.compile("(?is)\\s*(strict|lax)\\s.*");

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private static final Object MISSING = new Object();

  private JsonPaths() {}

  /** Whether a path leaves open how a missing part is treated. */
  public static boolean hasNoMode(String path) {
    return !MODE.matcher(path).matches();
  }

  private static @Nullable Object parse(String text) {
    try {
      return JSON.readValue(text, Object.class);
    } catch (JsonProcessingException e) {
      throw new TufaException(ErrorCode.INVALID_VALUE, "'%.80s' is not JSON.".formatted(text), e);
    }
  }

  private static String write(@Nullable Object part) {
    try {
      return JSON.writeValueAsString(part);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The part at a path such as {@code $.a[0]}, or {@link #MISSING}. */
  private static @Nullable Object find(@Nullable Object document, String path) {
    if (document == null) {
      return MISSING;
    }
    JsonFunctions.JsonPathContext found =
        JsonFunctions.jsonApiCommonSyntax(
            JsonFunctions.JsonValueContext.withJavaObj(document), path);
    if (found.exc instanceof InvalidPathException
        && !(found.exc instanceof PathNotFoundException)) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "'%.80s' is not a JSON path such as '$.a[0]'.".formatted(path),
          found.exc);
    }
    // Calcite's own exception says that the part is JSON's null.
    return found.exc == null || found.exc instanceof CalciteException ? found.obj : MISSING;
  }

  private static final class Arrow extends Scalar {
    private final boolean asText;

    Arrow(String name, boolean asText) {
      super(
          name,
          nullable(DataType.VARCHAR),
          OperandTypes.STRING_STRING.or(OperandTypes.STRING_INTEGER));
      this.asText = asText;
    }

    @Override
    public BoxedCall bind(RexCall call) {
      return strict(call, values -> read((String) values[0], values[1]));
    }

    private @Nullable String read(String json, Object key) {
      if (!asText || !(key instanceof String name) || name.startsWith("$")) {
        return text(part(parse(json), key));
      }
      String[] labels = LabelSets.find(json);
      if (labels != null) {
        return LabelSets.value(labels, name);
      }
      Object document = parse(json);
      LabelSets.offer(json, document);
      return text(part(document, key));
    }

    private static @Nullable Object part(@Nullable Object document, Object key) {
      if (key instanceof Long index) {
        List<?> items = document instanceof List<?> list ? list : List.of();
        long at = index < 0 ? index + items.size() : index;
        return at >= 0 && at < items.size() ? items.get((int) at) : MISSING;
      } else if (document instanceof Map<?, ?> members && members.containsKey(key)) {
        return members.get(key);
      }
      String name = (String) key;
      return name.equals("$") || name.startsWith("$.") || name.startsWith("$[")
          ? find(document, name)
          : MISSING;
    }

    private @Nullable String text(@Nullable Object part) {
      if (MISSING.equals(part) || (asText && part == null)) {
        return null;
      }
      return asText && part instanceof String text ? text : write(part);
    }
  }

  private static final class Value extends Scalar {
    Value() {
      super(
          "JSON_VALUE",
          binding ->
              binding.getTypeFactory().createTypeWithNullability(binding.getOperandType(6), true),
          OperandTypes.VARIADIC);
    }

    @Override
    public BoxedCall bind(RexCall call) {
      DataType type = SqlTypes.of(call.getType());
      return new BoxedCall(
          call.getOperands(),
          (values, bindings) ->
              values[0] instanceof String text && values[1] instanceof String path
                  ? value(
                      text,
                      path,
                      type,
                      new Behaviour(values[2], values[3]),
                      new Behaviour(values[4], values[5]))
                  : null);
    }

    private static @Nullable Object value(
        String text, String path, DataType type, Behaviour onEmpty, Behaviour onError) {
      Object part;
      try {
        part = find(parse(text), path);
      } catch (TufaException e) {
        return onError.or(e, /* raisesUnlessSaid= */ e.code() == ErrorCode.INVALID_PARAMETER);
      }
      boolean isScalar = !(part instanceof Map || part instanceof List);
      if (part == null
          || MISSING.equals(part)
          || (!isScalar && type.kind() != DataType.Kind.ARRAY)) {
        return absent(part, path, onEmpty, onError);
      }
      try {
        boolean isPlainText = type.kind() == DataType.Kind.VARCHAR && !(part instanceof String);
        return Values.store(type, isPlainText ? write(part) : part);
      } catch (TufaException e) {
        return onError.or(e, /* raisesUnlessSaid= */ true);
      }
    }

    /** A path with no mode is strict, unless the call says what to do ON EMPTY. */
    private static @Nullable Object absent(
        @Nullable Object part, String path, Behaviour onEmpty, Behaviour onError) {
      boolean isEmpty =
          part == null
              || (hasNoMode(path)
                  ? MISSING.equals(part) && onEmpty.isSaid()
                  : path.strip().regionMatches(true, 0, "lax", 0, 3));
      return (isEmpty ? onEmpty : onError).orNone(path);
    }
  }

  /** What a call says ON EMPTY or ON ERROR. */
  private record Behaviour(@Nullable Object keyword, @Nullable Object fallback) {
    boolean isSaid() {
      return !"".equals(keyword);
    }

    @Nullable Object or(TufaException error, boolean raisesUnlessSaid) {
      if ("ERROR".equals(keyword) || (raisesUnlessSaid && !isSaid())) {
        throw error;
      }
      return fallback;
    }

    @Nullable Object orNone(String path) {
      if ("ERROR".equals(keyword)) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE, "The JSON has no single value at '%.80s'.".formatted(path));
      }
      return fallback;
    }
  }
}
