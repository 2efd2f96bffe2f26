package dev.tufa.server.postgres;

import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.Phrase;
import dev.tufa.server.postgres.wire.PgError;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The options of a COPY to or from the client. */
record CopyFormat(
    String name,
    byte delimiter,
    String nullText,
    boolean header,
    byte quote,
    byte escape,
    boolean quotesAll) {
  static final String SIGNATURE = "PGCOPY\n\377\r\n\0";

  private static final List<String> OPTIONS =
      List.of(
          "format",
          "delimiter",
          "null",
          "header",
          "quote",
          "escape",
          "force_quote",
          "encoding",
          "freeze");

  boolean isBinary() {
    return name.equals("binary");
  }

  boolean isCsv() {
    return name.equals("csv");
  }

  /** Reads them in brackets, or in the older form without. */
  static CopyFormat read(Phrase words) {
    words.accept("with");
    Map<String, String> options = new HashMap<>();
    if (words.peek().isRoundBrackets()) {
      for (List<Node> item : Node.split(words.next().inside())) {
        Phrase option = new Phrase(item);
        String name = optionName(option);
        option.accept("=");
        options.put(name, option.isAtEnd() ? "true" : option.next().value());
        option.end();
      }
    }
    while (!words.isAtEnd()) {
      if (words.peek().is("csv", "binary")) {
        options.put("format", words.next().value());
      } else {
        String name = words.accept("force", "quote") ? "force_quote" : optionName(words);
        words.accept("as");
        options.put(name, name.equals("header") ? "true" : words.next().value());
      }
    }
    return of(options);
  }

  private static String optionName(Phrase words) {
    Node at = words.peek();
    String name = words.name();
    if (!OPTIONS.contains(name)) {
      throw at.error(
          PgError.UNSUPPORTED,
          "With STDIN and STDOUT, the options are: " + String.join(", ", OPTIONS) + ".");
    }
    return name;
  }

  private static CopyFormat of(Map<String, String> options) {
    String format = option(options, "format", "text", "text|csv|binary", "text, csv or binary");
    boolean csv = format.equals("csv");
    for (String name : options.keySet()) {
      if (!name.matches(
          csv ? ".*" : format.equals("text") ? "(?!quote|escape|force).*" : "format|freeze")) {
        throw new PgError(
            PgError.UNSUPPORTED, "The format %s has no option %s.".formatted(format, name));
      }
    }
    option(options, "encoding", "utf8", "utf-?8", "UTF8");
    String character = "[\\x01-\\x7F&&[^\\r\\n]]";
    String quote = option(options, "quote", "\"", character, "one ASCII character");
    String delimiter =
        option(
            options,
            "delimiter",
            csv ? "," : "\t",
            (csv ? "(?!" + Pattern.quote(quote) + ")" : "(?![\\\\.a-z0-9])") + character,
            "one ASCII character that has no other meaning");
    return new CopyFormat(
        format,
        (byte) delimiter.charAt(0),
        option(options, "null", csv ? "" : "\\N", "[^\\r\\n]{0,100}", "a short text"),
        option(options, "header", "false", "true|on|1|false|off|0", "true or false")
            .matches("true|on|1"),
        (byte) quote.charAt(0),
        (byte)
            (options.containsKey("escape")
                    ? option(options, "escape", "", character, "one ASCII character")
                    : quote)
                .charAt(0),
        option(options, "force_quote", "", "\\*?", "*").equals("*"));
  }

  private static String option(
      Map<String, String> options, String name, String usual, String allowed, String description) {
    String value = options.getOrDefault(name, usual);
    if (!value.matches("(?i)" + allowed)) {
      throw new PgError(
          PgError.INVALID_PARAMETER, "COPY's %s must be %s.".formatted(name, description));
    }
    return name.matches("format|header") ? value.toLowerCase(Locale.ROOT) : value;
  }
}
