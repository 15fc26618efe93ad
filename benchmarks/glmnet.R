# Serves the jobs of benchmarks/path_peers.py with glmnet.
suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1) # The others do not end a path early either.
jobs <- file("stdin", "r")

while (length(line <- readLines(jobs, 1))) {
  job <- as.list(strsplit(line, "\t")[[1]])
  names(job) <- c("kind", "rows", "columns", "alpha", "method", "tolerance", "folds", "limit", "folder")
  job <- type.convert(job, as.is = TRUE)
  read <- function(name) {
    path <- file.path(job$folder, name)
    if (file.exists(path)) readBin(path, "double", file.size(path) / 8)
  }
  X <- if (is.null(read("data"))) {
    matrix(read("X"), job$rows, job$columns, byrow = TRUE)
  } else {
    sparseMatrix(read("indices") + 1, p = read("indptr"), x = read("data"), dims = c(job$rows, job$columns))
  }
  y <- read("y")
  lambda <- read("lams")
  weights <- read("sample_weight")
  offset <- read("offset")
  family <- switch(job$kind,
    squared = "gaussian", logistic = "binomial", softmax = "multinomial",
    poisson = "poisson", gamma = Gamma("log")
  )
  glmnet.control(epsnr = min(1e-6, 100 * job$tolerance))
  work <- function() {
    if (job$folds > 0) {
      return(cv.glmnet(X, y, family = family, lambda = lambda, nfolds = job$folds)$glmnet.fit)
    }
    glmnet(X, y, family, weights, offset, job$alpha,
      lambda = lambda, thresh = job$tolerance, standardize = FALSE, type.logistic = job$method
    )
  }

  times <- c()
  while (sum(times) < 0.1 || (length(times) < 2 && sum(times) < 0.5)) {
    began <- Sys.time()
    fit <- suppressWarnings(work())
    times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
  }
  table <- if (job$kind == "softmax") do.call(rbind, coef(fit)) else coef(fit)
  writeBin(c(1000 * min(times), as.vector(as.matrix(table))), file.path(job$folder, "result"))
  cat("done\n")
}
