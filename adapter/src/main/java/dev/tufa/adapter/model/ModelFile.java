package dev.tufa.adapter.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Deployment;
import dev.tufa.adapter.function.UserFunctions;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.file.FileBatches;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a model in Calcite's format declares for Tufa. Each entry of the operand becomes a CREATE
 * statement, so a model can say what SQL can, and is checked in the same way.
 *
 * @param folder what paths are relative to
 */
public record ModelFile(JsonNode operand, Path folder, List<UserFunctions.Entry> functions) {
  /** A class name, since Calcite loads it by one. */
  private static final String FACTORY = "dev.tufa.adapter.calcite.TufaSchemaFactory";

  public static final ModelFile NONE =
      new ModelFile(MissingNode.getInstance(), Path.of(""), List.of());

  public static ModelFile read(Path file) {
    JsonNode model;
    try {
      model =
          JsonMapper.builder()
              .enable(
                  JsonReadFeature.ALLOW_JAVA_COMMENTS,
                  JsonReadFeature.ALLOW_SINGLE_QUOTES,
                  JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .build()
              .readTree(file.toFile());
    } catch (JsonProcessingException e) {
      throw new TufaException(
          ErrorCode.FILE,
          file + ", line " + e.getLocation().getLineNr() + ": " + e.getOriginalMessage(),
          e);
    } catch (IOException e) {
      throw new TufaException(ErrorCode.FILE, "Cannot read the model: " + e.getMessage(), e);
    }
    List<JsonNode> schemas =
        model
            .path("schemas")
            .valueStream()
            .filter(schema -> schema.path("factory").asText().equals(FACTORY))
            .toList();
    if (schemas.size() != 1) {
      throw new TufaException(
          ErrorCode.FILE,
          file
              + " must have one schema whose factory is "
              + FACTORY
              + ", and has "
              + schemas.size()
              + ".");
    }
    allowOnly(
        schemas.get(0),
        "name",
        "type",
        "factory",
        "operand",
        "functions",
        "path",
        "cache",
        "autoLattice",
        "tables",
        "types",
        "materializations",
        "lattices");
    List<UserFunctions.Entry> functions =
        schemas
            .get(0)
            .path("functions")
            .valueStream()
            .map(
                function ->
                    new UserFunctions.Entry(
                        required(function, "name"),
                        required(function, "className"),
                        function.path("methodName").asText("eval")))
            .toList();
    return new ModelFile(
        schemas.get(0).path("operand"), file.toAbsolutePath().resolveSibling(""), functions);
  }

  /** Makes a catalog match the model. */
  public void apply(Catalog catalog) {
    List<Deployment.Statement> script = new ArrayList<>();
    List<Runnable> loads = new ArrayList<>();
    allowOnly(operand, "streams", "views", "detectors", "alerts", "statements");
    operand.fieldNames().forEachRemaining(list -> requireShape(operand, list, true));
    operand
        .path("streams")
        .forEach(
            stream -> declare("stream", stream, () -> addStream(stream, script, loads, catalog)));
    operand
        .path("views")
        .forEach(
            view ->
                declare(
                    "view",
                    view,
                    () -> {
                      allowOnly(view, "name", "sql");
                      create(script, "VIEW", view, "AS " + required(view, "sql"));
                    }));
    operand
        .path("detectors")
        .forEach(
            detector ->
                declare(
                    "detector",
                    detector,
                    () -> {
                      allowOnly(
                          detector,
                          "name",
                          "on",
                          "partitionBy",
                          "window",
                          "step",
                          "metrics",
                          "options");
                      create(
                          script,
                          "DETECTOR",
                          detector,
                          ruleHead(detector)
                              + " METRICS ("
                              + texts(detector.path("metrics")).collect(joining(",\n"))
                              + ")"
                              + with(detector.path("options")));
                    }));
    operand.path("alerts").forEach(alert -> declare("alert", alert, () -> addAlert(alert, script)));
    operand
        .path("statements")
        .forEach(
            statement ->
                script.add(new Deployment.Statement(statement.asText(), UnaryOperator.identity())));
    Deployment.applyModel(catalog, script, access(), () -> loads.forEach(Runnable::run));
  }

  private Access access() {
    return new Access("", Role.ADMIN, folder::resolve);
  }

  private static void declare(String kind, JsonNode entry, Runnable work) {
    try {
      work.run();
    } catch (TufaException e) {
      throw new TufaException(
          e.code(), inModel(kind, entry.path("name").asText(), e.getMessage()), e);
    }
  }

  private void addStream(
      JsonNode stream, List<Deployment.Statement> script, List<Runnable> loads, Catalog catalog) {
    allowOnly(stream, "name", "columns", "options", "file", "fileOptions");
    ObjectNode options =
        stream.path("options") instanceof ObjectNode given
            ? given.deepCopy()
            : JsonNodeFactory.instance.objectNode();
    Path path = stream.has("file") ? folder.resolve(required(stream, "file")) : null;
    Map<String, String> fileOptions =
        stream
            .path("fileOptions")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, option -> option.getValue().asText()));
    DataFile file = path == null ? null : DataFile.of(path, fileOptions);
    Stream<String> columns =
        file != null && !stream.has("columns")
            ? file.inferSchema().columns().stream()
                .map(column -> SqlText.name(column.name()) + " " + column.type())
            : stream
                .path("columns")
                .valueStream()
                .map(
                    column ->
                        column.isTextual()
                            ? column.asText()
                            : SqlText.name(required(column, "name"))
                                + " "
                                + required(column, "type"));
    if (path != null) {
      options.put("plays", checksum(path));
    }
    String name = required(stream, "name");
    create(script, "STREAM", stream, columns.collect(joining(", ", "(", ")")) + with(options));
    if (file != null) {
      loads.add(() -> declare("stream", stream, () -> load(file, name, catalog)));
    }
  }

  private static void load(DataFile file, String name, Catalog catalog) {
    if (catalog.scope().get(name, new SourceLocation(0, 0)).object() instanceof StoredStream target
        && target.relation().log().endOffset() == 0) {
      try (FileBatches batches =
          file.load(target.schema(), target.timeColumn(), FileBatches.Watcher.NONE)) {
        target.write(batches, false);
      }
    }
  }

  private void addAlert(JsonNode alert, List<Deployment.Statement> script) {
    allowOnly(alert, "name", "on", "partitionBy", "window", "step", "when", "clearWhen", "options");
    String clear = alert.has("clearWhen") ? "\nCLEAR WHEN " + required(alert, "clearWhen") : "";
    create(
        script,
        "ALERT",
        alert,
        ruleHead(alert) + " WHEN " + required(alert, "when") + clear + with(alert.path("options")));
  }

  /** Part of a file stream's definition, so that a data folder never plays an older file. */
  private static String checksum(Path file) {
    try {
      return MoreFiles.asByteSource(file).hash(Hashing.crc32c()).toString();
    } catch (IOException e) {
      throw new TufaException(ErrorCode.FILE, "Cannot read " + file + ": " + e, e);
    }
  }

  private static void create(
      List<Deployment.Statement> script, String kind, JsonNode entry, String rest) {
    String name = required(entry, "name");
    String ddl = "CREATE OR REPLACE " + kind + " " + SqlText.name(name) + " " + rest;
    script.add(
        new Deployment.Statement(
            ddl, message -> inModel(kind.toLowerCase(Locale.ROOT), name, message)));
  }

  private static String inModel(String kind, String name, String message) {
    return "In the model, " + kind + " " + name + ": " + SqlErrors.withoutLocation(message);
  }

  private static String ruleHead(JsonNode rule) {
    return "ON "
        + SqlText.name(required(rule, "on"))
        + (rule.path("partitionBy").isEmpty() && !rule.path("partitionBy").isTextual()
            ? ""
            : " PARTITION BY " + SqlText.names(texts(rule.path("partitionBy")).toList()))
        + (rule.has("window") ? " WINDOW " + required(rule, "window") : "")
        + (rule.has("step") ? " STEP " + required(rule, "step") : "");
  }

  private static String with(JsonNode options) {
    return options.isEmpty()
        ? ""
        : options
            .propertyStream()
            .map(
                option ->
                    SqlText.string(option.getKey())
                        + " = "
                        + SqlText.string(option.getValue().asText()))
            .collect(joining(", ", " WITH (", ")"));
  }

  /** A list of strings, or one alone. */
  private static Stream<String> texts(JsonNode node) {
    return node.isTextual() ? Stream.of(node.asText()) : node.valueStream().map(JsonNode::asText);
  }

  private static String required(JsonNode entry, String field) {
    if (!entry.path(field).isTextual()) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The model needs a string for \"" + field + "\" in " + entry + ".");
    }
    return entry.path(field).asText();
  }

  /** Jackson reads anything else as an empty list or object. */
  private static void requireShape(JsonNode entry, String field, boolean list) {
    JsonNode value = entry.path(field);
    if (entry.hasNonNull(field) && !(list ? value.isArray() : value.isObject())) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The model needs %s for \"%s\"."
              .formatted(list ? "a list [...]" : "an object {...}", field));
    }
  }

  private static void allowOnly(JsonNode entry, String... fields) {
    requireShape(entry, "options", false);
    requireShape(entry, "fileOptions", false);
    entry
        .fieldNames()
        .forEachRemaining(
            field -> {
              if (!Arrays.asList(fields).contains(field)) {
                throw new TufaException(
                    ErrorCode.INVALID_PARAMETER,
                    "The model has an unknown field \""
                        + field
                        + "\". The fields there are: "
                        + String.join(", ", fields)
                        + ".");
              }
            });
  }
}
