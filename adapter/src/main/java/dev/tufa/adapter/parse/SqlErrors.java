package dev.tufa.adapter.parse;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.DateTimeException;
import java.util.List;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;

/** Puts whatever Calcite and generated code throw into one message for the user. */
public final class SqlErrors {
  private SqlErrors() {}

  public static TufaException translate(Throwable failure) {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    for (Throwable cause : chain) {
      if (cause instanceof TufaException ours) {
        return ours;
      }
      if (cause instanceof StackOverflowError) {
        return new TufaException(
            ErrorCode.LIMIT_EXCEEDED, "The statement is nested too deeply. Simplify it.");
      }
    }
    Throwable root = chain.get(chain.size() - 1);
    String message =
        String.valueOf(root.getMessage()).lines().map(String::strip).limit(3).collect(joining(" "));
    for (Throwable cause : chain) {
      if (cause instanceof CalciteContextException placed) {
        return new SourceLocation(placed.getPosLine(), placed.getPosColumn())
            .error(
                message.matches("(Object|Table) .* not found.*")
                    ? ErrorCode.UNKNOWN_OBJECT
                    : ErrorCode.INVALID_QUERY,
                sentence(message));
      }
    }
    if (message.endsWith("in agg SINGLE_VALUE")) {
      return new TufaException(
          ErrorCode.INVALID_VALUE,
          "A subquery that stands for one value returned several rows. Aggregate them, or use LIMIT 1 or IN.",
          failure);
    }
    if (root instanceof NoSuchMethodException) {
      return wrongTypes(failure);
    }
    if (root instanceof NumberFormatException) {
      return new TufaException(
          ErrorCode.INVALID_VALUE, sentence("Not a number. " + message), failure);
    }
    if (root instanceof ArithmeticException
        || root instanceof CalciteException
        || root instanceof DateTimeException
        || message.startsWith("Invalid escape")
        || root instanceof IllegalArgumentException) {
      return new TufaException(
          ErrorCode.INVALID_VALUE,
          sentence(message.equals("/ by zero") ? "Division by zero" : message),
          failure);
    }
    return new TufaException(
        ErrorCode.INTERNAL,
        sentence("The statement failed: " + root.getClass().getSimpleName() + ": " + message),
        failure);
  }

  /** For a call that Calcite has validated, and then has no code for. */
  public static TufaException wrongTypes(Throwable cause) {
    return new TufaException(
        ErrorCode.UNSUPPORTED,
        "A function is not supported for these types. CAST its arguments.",
        cause);
  }

  /** The message of an error in a text that the user does not have before them. */
  public static String withoutLocation(TufaException error) {
    return withoutLocation(error.getMessage());
  }

  public static String withoutLocation(String message) {
    return message.replaceFirst("^Line \\d+, column \\d+: ", "");
  }

  private static String sentence(String text) {
    return text.endsWith(".") || text.endsWith("?") ? text : text + ".";
  }
}
