package dev.tufa.adapter.notice;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;

/** The words of a notice whose rule gives none, and values as people read them. */
public final class Sentences {
  private static final int DIGITS = 6;
  private static final int LEAST_DECIMALS = 3;
  private static final CharMatcher BREAKS =
      CharMatcher.javaIsoControl().or(CharMatcher.anyOf("\u2028\u2029"));

  private Sentences() {}

  /** "cpu_high is raised for host db1: cpu is 97 (WHEN cpu > 90)." */
  static String of(Notice notice, String condition) {
    ObjectNode details = Notice.object(notice.details());
    String verb =
        switch (notice.state()) {
          case RAISED, REMINDER -> " is raised";
          case CLEARED -> " is cleared";
          case EVENT -> details.isEmpty() ? " has a row" : " has found an anomaly";
        };
    String key =
        notice.keys().entrySet().stream()
            .map(each -> each.getKey() + " " + Objects.requireNonNullElse(each.getValue(), "NULL"))
            .collect(joining(", "));
    ObjectNode shown =
        details.isEmpty() && notice.state() == Notice.State.EVENT
            ? Notice.object(notice.row())
            : details;
    // A clear that no row caused has only its reason.
    boolean isExcused =
        notice.state() == Notice.State.CLEARED
            && details.size() == 1
            && details.path("reason").isTextual();
    String values =
        isExcused
            ? details.path("reason").asText()
            : shown.properties().stream()
                .filter(value -> !notice.keys().containsKey(value.getKey()))
                .map(value -> value.getKey() + " is " + value(value.getValue()))
                .collect(joining(", "));
    return oneLine(
        notice.rule()
            + verb
            + (key.isEmpty() ? "" : " for " + key)
            + (values.isEmpty() ? "" : ": " + values)
            + (condition.isEmpty() ? "" : " (" + condition + ")")
            + ".");
  }

  /** On one line, and a number without a needless fraction: 97, 91.3333, 0.000123457. */
  static String value(JsonNode value) {
    if (value.isFloatingPointNumber() && Math.abs(Math.getExponent(value.asDouble())) < 60) {
      BigDecimal exact = value.decimalValue();
      int decimals = Math.max(LEAST_DECIMALS, DIGITS - exact.precision() + exact.scale());
      return exact.setScale(decimals, RoundingMode.HALF_EVEN).stripTrailingZeros().toPlainString();
    }
    if (value.isNumber() && value.asDouble() == 0) {
      return "0";
    }
    return value.isNull()
        ? "NULL"
        : oneLine(value.isValueNode() ? value.asText() : value.toString());
  }

  /** So that no value can start a line, or a header, of its own. */
  public static String oneLine(String text) {
    return BREAKS.collapseFrom(text, ' ');
  }
}
