package com.example.search;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.PyFerryException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.publisher.Flux;

@RestController
class SearchController {
    record Progress(int done, int total) {}

    private final Embedder embedder;
    private volatile Index index = new Index(List.of());

    SearchController(Embedder embedder) {
        this.embedder = embedder;
    }

    @GetMapping("/search")
    List<Index.Hit> search(@RequestParam String query, @RequestParam(defaultValue = "3") int limit) {
        if (query.isBlank() || limit < 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "Give a query, and a limit of at least 1");
        }
        return index.nearest(embedder.embed(query), limit);
    }

    /** The old index serves until the new one is whole. If the client leaves before that, Python stops. */
    @PutMapping(path = "/index", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<Progress> reindex(@RequestBody List<Document> documents) {
        if (documents.contains(null)) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A document cannot be null");
        }
        List<Embedder.Entry> entries = new ArrayList<>();
        return JdkFlowAdapter.flowPublisherToFlux(embedder.embedDocuments(documents))
                .doOnNext(entries::add)
                .map(entry -> new Progress(entries.size(), documents.size()))
                .doOnComplete(() -> index = new Index(entries));
    }

    @ExceptionHandler
    ProblemDetail badRequest(HttpMessageNotReadableException e) {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST, e.getMostSpecificCause().getMessage());
    }

    /** The client may try these again. Any other failure of Python is a bug, which Spring logs and answers with 500. */
    @ExceptionHandler({PoolOverloadedException.class, CallTimeoutException.class})
    ProblemDetail busy(PyFerryException e) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, e.getMessage());
    }
}
