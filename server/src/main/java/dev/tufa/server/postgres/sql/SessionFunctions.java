package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.postgres.PgSetting;
import dev.tufa.jdbc.metadata.Product;
import dev.tufa.server.postgres.wire.PgError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts values in the place of one statement's questions about its connection. */
public final class SessionFunctions {
  /** What {@code set_config} asks for. It takes effect when the statement runs. */
  public record Change(String name, String value, boolean isLocal) {}

  private final SessionValues session;
  private final List<Change> changes = new ArrayList<>();
  private boolean readsSettings;

  public SessionFunctions(SessionValues session) {
    this.session = session;
  }

  public List<Change> changes() {
    return changes;
  }

  /** Whether the statement must be translated anew for each run. */
  public boolean readsSettings() {
    return readsSettings;
  }

  /** For one without brackets. Gives null for any other name. */
  @Nullable Node keyword(Node name) {
    String sql = keyword(name.value());
    return sql == null ? null : Node.fill(name, sql);
  }

  /** Takes the arguments as written and as translated. Gives null for any other function. */
  @Nullable Node call(Node name, List<List<Node>> arguments, List<Node> translated) {
    if (name.value().startsWith("has_") && name.value().endsWith("_privilege")) {
      return Node.fill(name, "pg_has_privilege(" + session.mayWrite() + ", $1)", translated);
    }
    String sql = function(name, arguments);
    return sql == null ? null : Node.fill(name, sql);
  }

  private @Nullable String keyword(String name) {
    return switch (name) {
      case "user", "current_user", "session_user", "current_role" ->
          text(session.setting("session_authorization"));
      case "current_catalog" -> text(PgSetting.DATABASE);
      case "current_schema" -> text("public");
      default -> null;
    };
  }

  private @Nullable String function(Node name, List<List<Node>> arguments) {
    return switch (name.value()) {
      case "current_database" -> keyword("current_catalog");
      case "current_schema" -> keyword("current_schema");
      case "current_schemas" ->
          isTrue(name, arguments, 0) ? "ARRAY['pg_catalog', 'public']" : "ARRAY['public']";
      case "version" ->
          text("PostgreSQL %s (Tufa %s)".formatted(PgSetting.VERSION, Product.VERSION));
      case "pg_backend_pid" -> Integer.toString(session.processId());
      case "pg_client_encoding" -> setting(name, "client_encoding", false);
      case "current_setting" ->
          setting(
              name,
              constant(name, arguments, 0),
              arguments.size() > 1 && isTrue(name, arguments, 1));
      case "set_config" -> {
        String value = constant(name, arguments, 1);
        changes.add(new Change(constant(name, arguments, 0), value, isTrue(name, arguments, 2)));
        yield text(value);
      }
      default -> null;
    };
  }

  private String setting(Node origin, String name, boolean mayBeMissing) {
    readsSettings = true;
    String value = session.setting(name);
    if (value == null && !mayBeMissing) {
      throw origin.error("42704", "There is no setting " + name + ". SHOW ALL lists them.");
    }
    return text(value);
  }

  private static boolean isTrue(Node function, List<List<Node>> arguments, int index) {
    return constant(function, arguments, index).matches("t|true|on");
  }

  private static String constant(Node function, List<List<Node>> arguments, int index) {
    List<Node> argument = index < arguments.size() ? arguments.get(index) : List.of();
    Node value = Node.at(argument, 0);
    if ((value.kind() != Node.Kind.STRING && !value.is("true", "false"))
        || !Node.at(argument, 1).is("", "::")) {
      throw function.error(
          PgError.UNSUPPORTED,
          "Argument %d of %s must be a constant.".formatted(index + 1, function.value()));
    }
    return value.value();
  }

  private static String text(@Nullable String value) {
    return "CAST(" + (value == null ? "NULL" : SqlText.string(value)) + " AS VARCHAR)";
  }
}
