package dev.tufa.server.postgres;

import com.google.common.collect.Lists;
import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.adapter.postgres.PgType;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.server.postgres.sql.Dialect;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.Phrase;
import dev.tufa.server.postgres.sql.SelectLists;
import dev.tufa.server.postgres.sql.SessionFunctions;
import dev.tufa.server.postgres.sql.Translation;
import dev.tufa.server.postgres.value.ValueReader;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement that the engine runs. It is planned when the client first asks about it. */
final class EngineStatement implements Action {
  /** Clients know by this text, or by its routine, to prepare a statement again. */
  static final String STALE = "cached plan must not change result type";

  private static final int UNKNOWN_TYPE = 705;

  private final Client client;
  private final List<Node> written;
  private final List<Integer> declared;
  private final String verb;
  private SessionFunctions functions;
  private List<Node> nodes;
  private Translation translation;
  private Map<Integer, DataType> casts = Map.of();
  private @Nullable Signature signature;
  private @Nullable Schema columns;
  private final List<Integer> parameterTypes = new ArrayList<>();
  private final List<ValueReader> readers = new ArrayList<>();

  /** {@code declared} has the types that the client gave its first parameters; 0 for none. */
  EngineStatement(Client client, List<Node> written, List<Integer> declared) {
    this.client = client;
    this.written = written;
    this.declared = declared;
    verb = written.get(0).value().toUpperCase(Locale.ROOT);
    functions = new SessionFunctions(client);
    nodes = Dialect.translate(written, functions);
    if (nodes.isEmpty()) {
      throw written.get(0).error(PgError.SYNTAX, "Expected a statement here.");
    }
    translation = new Translation(nodes);
  }

  private Signature signature() {
    if (signature == null) {
      signature = plan();
    }
    return signature;
  }

  /**
   * The engine gives a parameter the type of what it stands beside, which keeps its plans quick. A
   * cast is added only where that is not the client's type, or where the engine finds none.
   */
  private Signature plan() {
    List<Translation.Slot> slots = translation.slots();
    Map<Integer, DataType> typed = new HashMap<>();
    Map<Integer, DataType> always = new HashMap<>();
    Set<Integer> castable = new HashSet<>();
    for (int i = 0; i < slots.size(); i++) {
      DataType type = dataType(sentOid(slots.get(i)));
      if (!slots.get(i).isPlaced()) {
        castable.add(i);
        if (type != null
            && (PgType.isArray(type) || type.kind() == DataType.Kind.INTERVAL_MILLIS)) {
          always.put(i, type);
        }
        if (type != null) {
          typed.put(i, type);
        }
      }
    }
    typed.putAll(always);
    Signature found;
    try {
      found = describe(always);
    } catch (PgError untyped) {
      if (castable.isEmpty() || !untyped.state().matches("42000|42883|XX000")) {
        throw untyped;
      }
      return describeWithCasts(typed, castable);
    }
    Schema inferred = found.parameters();
    typed
        .entrySet()
        .removeIf(
            slot ->
                !always.containsKey(slot.getKey())
                    && holds(inferred.type(slot.getKey()), slot.getValue()));
    return typed.equals(always) ? found : describe(typed);
  }

  /** As in PostgreSQL, a parameter that nothing gives a type is text. */
  private Signature describeWithCasts(Map<Integer, DataType> typed, Set<Integer> castable) {
    for (int tries = 0; ; tries++) {
      try {
        return describe(typed);
      } catch (PgError e) {
        int slot =
            translation.slotFrom(
                e.index(), each -> castable.contains(each) && !typed.containsKey(each));
        if (slot < 0 || tries == 20 || !e.getMessage().contains("dynamic parameter")) {
          throw e;
        }
        typed.put(slot, DataType.VARCHAR);
      }
    }
  }

  private Signature describe(Map<Integer, DataType> types) {
    casts = types;
    translation = new Translation(nodes, types);
    try {
      Signature found = client.backend().describe(translation.sql());
      if (found.parameters().size() != translation.slots().size()) {
        throw new PgError(PgError.UNSUPPORTED, verb + " takes no parameters.");
      }
      return found;
    } catch (TufaException e) {
      throw translation.placed(client.site.shown(e));
    }
  }

  /** Whether every value of the client's type means the same in the engine's. */
  private static boolean holds(DataType inferred, DataType sent) {
    if (sent.isInteger()) {
      return inferred.kind() == DataType.Kind.DOUBLE
          || (inferred.isInteger() && inferred.kind().compareTo(sent.kind()) >= 0);
    }
    return inferred.equals(sent)
        || (sent.kind() == DataType.Kind.VARCHAR && inferred.kind() == DataType.Kind.VARCHAR)
        || (sent.isNumeric() && inferred.kind() == DataType.Kind.DOUBLE);
  }

  private int declaredOid(int parameter) {
    int oid = parameter < declared.size() ? declared.get(parameter) : 0;
    return oid == UNKNOWN_TYPE ? 0 : oid;
  }

  private int sentOid(Translation.Slot slot) {
    return declaredOid(slot.parameter()) != 0 ? declaredOid(slot.parameter()) : slot.typeOid();
  }

  private static @Nullable DataType dataType(int oid) {
    return oid == 0
        ? null
        : oid == typeOf(oid).oid
            ? typeOf(oid).dataType()
            : DataType.arrayOf(typeOf(oid).dataType());
  }

  private static PgType typeOf(int oid) {
    return PgType.withOid(oid)
        .orElseThrow(
            () -> new PgError(PgError.UNSUPPORTED, "Tufa has no type with the id " + oid + "."));
  }

  @Override
  public Schema columns() {
    if (columns == null) {
      columns =
          verb.equals("INSERT") ? Schema.of() : SelectLists.named(signature().columns(), written);
    }
    return columns;
  }

  private boolean isChange() {
    return switch (verb) {
      case "SELECT", "WITH", "VALUES", "TABLE", "(", "SHOW", "DESCRIBE", "EXPLAIN", "KILL" -> false;
      default -> true;
    };
  }

  @Override
  public List<Integer> parameterTypes() {
    if (readers.size() < translation.slots().size()) {
      Schema wanted = signature().parameters();
      List<Translation.Slot> slots = translation.slots();
      for (int i = 0; i < slots.size(); i++) {
        int parameter = slots.get(i).parameter();
        while (parameterTypes.size() <= parameter) {
          parameterTypes.add(declaredOid(parameterTypes.size()));
        }
        if (parameterTypes.get(parameter) == 0) {
          parameterTypes.set(
              parameter,
              slots.get(i).typeOid() != 0 ? slots.get(i).typeOid() : PgType.oidOf(wanted.type(i)));
        }
        // Text that is only compared may be longer than its column.
        DataType type =
            wanted.type(i).kind() == DataType.Kind.VARCHAR && !slots.get(i).isPlaced()
                ? DataType.VARCHAR
                : wanted.type(i);
        readers.add(new ValueReader(typeOf(parameterTypes.get(parameter)), type));
      }
    }
    return parameterTypes;
  }

  @Override
  public List<@Nullable Object> bind(List<@Nullable ByteBuffer> values, Formats formats) {
    List<@Nullable Object> stored = new ArrayList<>();
    for (Translation.Slot slot : translation.slots()) {
      ByteBuffer value = values.get(slot.parameter());
      try {
        stored.add(
            value == null
                ? null
                : readers
                    .get(stored.size())
                    .read(value.duplicate(), formats.isBinary(slot.parameter())));
      } catch (TufaException | PgError e) {
        throw new PgError(
            e instanceof PgError known ? known.state() : PgError.INVALID_TEXT,
            "Parameter $%d: %s".formatted(slot.parameter() + 1, e.getMessage()));
      }
    }
    return stored;
  }

  /** The rows that each run inserts, if that is known beforehand; else 0. */
  int rowsPerRun() {
    Phrase words = new Phrase(written);
    while (verb.equals("INSERT") && !translation.slots().isEmpty() && !words.isAtEnd()) {
      if (words.next().is("values")) {
        List<List<Node>> rows = Node.split(words.rest());
        return rows.stream().allMatch(EngineStatement::isPlainRow) ? rows.size() : 0;
      }
    }
    return 0;
  }

  /** A row with a subquery might read what an earlier run wrote. */
  private static boolean isPlainRow(List<Node> row) {
    return row.size() == 1
        && row.get(0).isRoundBrackets()
        && row.get(0).inside().stream()
            .noneMatch(node -> node.isRoundBrackets() || node.is("select"));
  }

  Schema parameters() {
    return translation.slots().isEmpty() ? Schema.of() : signature().parameters();
  }

  @Override
  public Reply run(List<@Nullable Object> values) {
    if (values.size() != translation.slots().size()) {
      throw new PgError("42P02", "The statement has parameters, and no values were sent.");
    } else if (values.isEmpty()) {
      return run(List.of(), Command.Expectation.ANYTHING);
    }
    BatchBuilder row = new BatchBuilder(parameters());
    row.addRow(values.toArray());
    return run(List.of(row.build()), Command.Expectation.ANYTHING);
  }

  Reply run(List<Batch> values, Command.Expectation expectation) {
    if (functions.readsSettings()) {
      functions = new SessionFunctions(client);
      nodes = Dialect.translate(written, functions);
      translation = new Translation(nodes, casts);
    }
    boolean writes = isChange();
    if (writes) {
      client.requireWritable(verb);
    }
    functions
        .changes()
        .forEach(each -> client.settings.set(each.name(), each.value(), each.isLocal()));
    LocalExecution execution =
        client
            .backend()
            .newExecution(new Command(translation.sql(), expectation, parameters(), values, 0));
    Outcome outcome = start(execution);
    if (outcome.isQuery()) {
      return Reply.of(rowsOf(execution, outcome));
    } else if (writes && (outcome.count() > 0 || !verb.matches("INSERT|UPSERT|UPDATE|DELETE"))) {
      client.transaction.noteWrite();
    }
    outcome.warnings().forEach(client::warn);
    return Reply.done(tag(outcome.count()));
  }

  private Outcome start(LocalExecution execution) {
    client.watch(execution);
    try {
      return execution.start();
    } catch (TufaException e) {
      throw translation.placed(client.site.shown(e));
    } finally {
      client.unwatch();
    }
  }

  private Rows rowsOf(LocalExecution execution, Outcome outcome) {
    if (columns == null) {
      columns = SelectLists.named(outcome.columns(), written);
    } else if (signature != null
        && !Lists.transform(signature.columns().columns(), Column::type)
            .equals(Lists.transform(outcome.columns().columns(), Column::type))) {
      execution.close();
      throw new PgError(PgError.UNSUPPORTED, STALE);
    }
    return new Rows(client, execution, columns, outcome.live());
  }

  private String tag(long count) {
    Phrase words = new Phrase(written.subList(1, written.size()));
    words.accept("or", "replace");
    return switch (verb) {
      case "INSERT", "UPSERT" -> "INSERT 0 " + count;
      case "UPDATE", "DELETE", "COPY" -> verb + " " + count;
      case "CREATE", "DROP", "ALTER" ->
          verb
              + (words.accept("materialized") ? " MATERIALIZED " : " ")
              + words.peek().value().toUpperCase(Locale.ROOT);
      default -> verb;
    };
  }
}
