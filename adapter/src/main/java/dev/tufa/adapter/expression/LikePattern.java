package dev.tufa.adapter.expression;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Objects;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of LIKE or ILIKE. A match takes time in proportion to the text times the pattern at
 * worst, where Calcite's regular expression takes the text's length to the power of its % signs.
 */
final class LikePattern {
  private static final int ANY_ONE = -1;
  private static final int ANY_NUMBER = -2;

  private final String written;
  private final @Nullable String escape;
  private final boolean ignoresCase;

  /** Code points and wildcards. */
  private final int[] parts;

  private LikePattern(String written, @Nullable String escape, boolean ignoresCase) {
    this.written = written;
    this.escape = escape;
    this.ignoresCase = ignoresCase;
    if (escape != null && escape.codePointCount(0, escape.length()) != 1) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "ESCAPE takes one character, not '" + escape + "'.");
    }
    int mark = escape == null ? ANY_ONE : escape.codePointAt(0);
    IntArrayList read = new IntArrayList();
    PrimitiveIterator.OfInt points = written.codePoints().iterator();
    while (points.hasNext()) {
      int point = points.nextInt();
      if (point != mark) {
        read.add(point == '%' ? ANY_NUMBER : point == '_' ? ANY_ONE : folded(point));
        continue;
      }
      int escaped = points.hasNext() ? points.nextInt() : ANY_NUMBER;
      if (escaped != '%' && escaped != '_' && escaped != mark) {
        throw new TufaException(
            ErrorCode.INVALID_PARAMETER,
            "In the pattern '%s', the escape character must stand before %%, _ or itself."
                .formatted(written));
      }
      read.add(folded(escaped));
    }
    parts = read.toIntArray();
  }

  static Optional<BoxedCall> of(RexCall call) {
    if (!(call.getOperator() instanceof SqlLikeOperator like)
        || !like.getName().matches("(NOT )?I?LIKE")) {
      return Optional.empty();
    }
    AtomicReference<@Nullable LikePattern> latest = new AtomicReference<>();
    return Optional.of(
        new BoxedCall(
            call.getOperands(),
            (values, bindings) -> {
              String escape = values.length > 2 ? (String) values[2] : null;
              if (!(values[0] instanceof String text)
                  || !(values[1] instanceof String written)
                  || (values.length > 2 && escape == null)) {
                return null;
              }
              LikePattern pattern = latest.get();
              if (pattern == null
                  || !pattern.written.equals(written)
                  || !Objects.equals(pattern.escape, escape)) {
                pattern = new LikePattern(written, escape, !like.isCaseSensitive());
                latest.set(pattern);
              }
              return pattern.matches(text) != like.isNegated() ? 1L : 0L;
            }));
  }

  private int folded(int point) {
    return ignoresCase ? Character.toLowerCase(Character.toUpperCase(point)) : point;
  }

  /** Only the latest % need ever take more: what the earlier ones took can be left as it is. */
  private boolean matches(String text) {
    int part = 0;
    int partToRetry = -1;
    int placeToRetry = 0;
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (part < parts.length && parts[part] == ANY_NUMBER) {
        partToRetry = ++part;
        placeToRetry = at;
      } else if (part < parts.length && (parts[part] == ANY_ONE || parts[part] == folded(point))) {
        part++;
        at += Character.charCount(point);
      } else if (partToRetry < 0) {
        return false;
      } else {
        part = partToRetry;
        placeToRetry = text.offsetByCodePoints(placeToRetry, 1);
        at = placeToRetry;
      }
    }
    while (part < parts.length && parts[part] == ANY_NUMBER) {
      part++;
    }
    return part == parts.length;
  }
}
