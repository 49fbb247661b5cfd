package com.example.search;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the service. The starter adds the pool of Python workers, its health and its metrics. */
@SpringBootApplication
public class SearchService {
    public static void main(String[] arguments) {
        SpringApplication.run(SearchService.class, arguments);
    }
}
