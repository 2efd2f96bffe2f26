package dev.tufa.adapter.calcite;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.function.BoxedAggregate;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.model.ModelFile;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.model.ModelHandler;
import org.apache.calcite.schema.Schema;
import org.apache.calcite.schema.SchemaFactory;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;

/**
 * Tufa as a schema of stock Calcite, for {@code jdbc:calcite:model=...}. Each connection gets an
 * engine of its own, in memory.
 *
 * <p>Calcite's validator lets a table be a stream or a relation, but not both. So the schema has
 * the streams, for SELECT STREAM, and its sub-schema {@code history} has their stored rows.
 */
public final class TufaSchemaFactory implements SchemaFactory {
  private static final Cleaner CLEANER = Cleaner.create();

  @Override
  public Schema create(SchemaPlus parent, String name, Map<String, Object> operand) {
    String uri = String.valueOf(operand.get(ModelHandler.ExtraOperand.MODEL_URI.camelName));
    Map<String, Object> declared =
        Maps.filterKeys(
            operand,
            key ->
                Arrays.stream(ModelHandler.ExtraOperand.values())
                    .noneMatch(extra -> extra.camelName.equals(key)));
    Engine engine =
        Engine.open(
            EngineConfig.inMemory(),
            new ModelFile(
                new ObjectMapper().valueToTree(declared),
                Path.of(
                    operand
                        .getOrDefault(ModelHandler.ExtraOperand.BASE_DIRECTORY.camelName, "")
                        .toString()),
                uri.endsWith(".json") ? ModelFile.read(Path.of(uri)).functions() : List.of()));
    // Calcite never closes a schema. Its tables, and so every running query, hold this handle.
    EngineHandle handle = new EngineHandle(engine.catalog());
    CLEANER.register(handle, engine::close);
    return new TufaSchema(handle, true);
  }

  private static final class TufaSchema extends AbstractSchema {
    private final EngineHandle engine;
    private final boolean streams;

    TufaSchema(EngineHandle engine, boolean streams) {
      this.engine = engine;
      this.streams = streams;
    }

    @Override
    protected Map<String, Table> getTableMap() {
      Map<String, Table> tables = new TreeMap<>();
      for (Listing listing : engine.catalog().scope().listings()) {
        Relation relation = listing.object().relation();
        if (relation != null) {
          tables.put(
              listing.name(),
              streams && !(relation instanceof RowsRelation)
                  ? new ModelTable.Streaming(engine, relation)
                  : new ModelTable(engine, relation));
        }
      }
      return tables;
    }

    @Override
    protected Map<String, Schema> getSubSchemaMap() {
      return streams ? Map.of("history", new TufaSchema(engine, false)) : Map.of();
    }

    @Override
    protected Multimap<String, org.apache.calcite.schema.Function> getFunctionMultimap() {
      Multimap<String, org.apache.calcite.schema.Function> functions = ArrayListMultimap.create();
      for (FunctionDefinition function : Functions.all()) {
        for (int arity = function.minArguments();
            arity <= function.maxArguments() && FunctionTable.isForStockCalcite(function.name());
            arity++) {
          functions.put(function.name(), new BoxedAggregate.Implementation(function, arity));
          // Calcite's parser turns an unquoted name into upper case.
          functions.put(
              function.name().toUpperCase(Locale.ROOT),
              new BoxedAggregate.Implementation(function, arity));
        }
      }
      return functions;
    }
  }
}
