package dev.tufa.adapter.parse;

import dev.tufa.formats.text.Options;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Span;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code name = value} pairs of a WITH clause. A name matches in any letter case and may have
 * dots or be a string. A value is a string, a number, a duration, a TIMESTAMP literal or a word.
 */
public final class WithClause extends Options {
  private WithClause() {}

  static WithClause read(SqlReader reader) {
    return reader.accept("WITH") ? readList(reader) : new WithClause();
  }

  static WithClause readList(SqlReader reader) {
    WithClause options = new WithClause();
    reader.bracketed(() -> options.readEntry(reader));
    return options;
  }

  /** Options that come from elsewhere than a statement's text. */
  public static WithClause of(Map<String, String> texts) {
    WithClause options = new WithClause();
    options.addAll(texts);
    return options;
  }

  private String readEntry(SqlReader reader) {
    SourceLocation position = reader.position();
    StringBuilder name = new StringBuilder(reader.isAtString() ? reader.string() : reader.word());
    while (reader.accept(".")) {
      name.append('.').append(reader.word());
    }
    reader.expect("=");
    String text = readValue(reader);
    add(name.toString(), text, message -> position.error(ErrorCode.INVALID_PARAMETER, message));
    return text;
  }

  private static String readValue(SqlReader reader) {
    if (reader.isAt("INTERVAL")) {
      return SqlText.interval(reader.duration());
    }
    if (reader.isAtNumber()) {
      String number = reader.number().toString();
      return reader.isAt(",") || reader.isAt(")") ? number : number + " " + reader.word();
    }
    if (reader.isAtString()) {
      return reader.string();
    }
    String word = reader.isAt("TRUE") || reader.isAt("FALSE") ? reader.word() : reader.name();
    reader.refuseIf(
        reader.isAtString() && !word.matches("(?i)TIMESTAMP|DATE|TIME"),
        () -> reader.expected("a comma or a closing bracket"));
    return reader.isAtString() ? reader.string() : word;
  }

  public Optional<Span> duration(String name) {
    return value(
        name,
        "a duration such as 5 MINUTES",
        text -> {
          SqlReader reader = new SqlReader(text.equals("0") ? "0 SECONDS" : text);
          Span span = reader.duration();
          reader.end();
          return span;
        });
  }
}
