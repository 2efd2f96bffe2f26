package dev.tufa.formats.text;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads truth values as devices and databases write them. */
final class Booleans {
  private Booleans() {}

  /**
   * Whether a word alone shows that its column is BOOLEAN, which {@code f} or {@code no} do not.
   */
  static boolean isPlain(String text) {
    return switch (text.length() > 5 ? "" : text.toLowerCase(Locale.ROOT)) {
      case "true", "false", "on", "off" -> true;
      default -> false;
    };
  }

  /** The value of a word in a column that is known to be BOOLEAN, or null if it has none. */
  static @Nullable Boolean parse(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "on", "yes", "t", "y", "1" -> Boolean.TRUE;
      case "false", "off", "no", "f", "n", "0" -> Boolean.FALSE;
      default -> null;
    };
  }
}
