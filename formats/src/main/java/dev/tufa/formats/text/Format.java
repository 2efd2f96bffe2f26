package dev.tufa.formats.text;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How rows are written as text. */
public enum Format {
  CSV,
  /** One object a row. */
  JSON;

  private static final Pattern EXTENSION = Pattern.compile("(?s).*[^/\\\\]\\.(7z|[a-z][a-z0-9]*)");
  private static final Pattern FOREIGN =
      Pattern.compile(
          "parquet|arrow|feather|orc|avro|xls[xmb]?|ods|db|sqlite3?|duckdb|zip|zst|bz2|xz|lz4|7z|tar|tgz");

  /** The option {@code format}, or else the fallback. */
  public static Format of(Settings options, Format fallback) {
    String name = options.findChoice("format", "csv", "json");
    return name == null ? fallback : valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** The format that a file's name suggests. */
  public static Format ofName(String fileName) {
    return extension(fileName).matches("json|jsonl|ndjson") ? JSON : CSV;
  }

  /** What a name ends in, before any .gz and in lower case. It is empty if that is no word. */
  public static String extension(String fileName) {
    Matcher name = EXTENSION.matcher(fileName.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", ""));
    return name.matches() ? name.group(1) : "";
  }

  public static boolean isZipped(Path path) {
    return path.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  /** Fails if a file of this name would not be what it promises, once text is written to it. */
  public static void requireText(String fileName) {
    if (isForeign(fileName)) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "Tufa cannot write a .%s file here. End the name in .csv or .jsonl."
              .formatted(extension(fileName)));
    }
  }

  /** Whether a name promises a format or a compression that is no text. */
  static boolean isForeign(String fileName) {
    return FOREIGN.matcher(extension(fileName)).matches();
  }
}
